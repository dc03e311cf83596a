"""What every layer shares: arrays, errors, checks, sums, searches, threads and the plot hook."""

from .arrays import (
    MAX_ROWS,
    Bools,
    Floats,
    Ints,
    Seed,
    as_numbers,
    check_length,
    column_names,
    realign,
)
from .blas import one_blas_thread
from .cells import even_cells, tree_cells, tree_order
from .checks import (
    check_choice,
    check_count,
    check_design,
    check_level,
    check_levels,
    check_weights,
)
from .corrections import check_correction, corrected
from .drawing import draw
from .errors import RowError, refuse_rows
from .index import Index, aligned, index_of, on_one_index, positions
from .labels import read_labels, read_mask
from .neighbours import Nearby, by_block, taper
from .progress import Progress, progress
from .sequences import inverse_permutation, irrationals, kronecker, oblique
from .summary import Summary, summarize
from .sums import effective_size, evenly_by_weight, group_means, group_sums, weighted_quantiles
from .text import Message, printable
from .threads import in_threads
from .units import Measured, measured, refuse_unit
from .workers import check_jobs, in_workers

__all__ = [
    "MAX_ROWS",
    "Bools",
    "Floats",
    "Index",
    "Ints",
    "Measured",
    "Message",
    "Nearby",
    "Progress",
    "RowError",
    "Seed",
    "Summary",
    "aligned",
    "as_numbers",
    "by_block",
    "check_choice",
    "check_correction",
    "check_count",
    "check_design",
    "check_jobs",
    "check_length",
    "check_level",
    "check_levels",
    "check_weights",
    "column_names",
    "corrected",
    "draw",
    "effective_size",
    "even_cells",
    "evenly_by_weight",
    "group_means",
    "group_sums",
    "in_threads",
    "in_workers",
    "index_of",
    "inverse_permutation",
    "irrationals",
    "kronecker",
    "measured",
    "oblique",
    "on_one_index",
    "one_blas_thread",
    "positions",
    "printable",
    "progress",
    "read_labels",
    "read_mask",
    "realign",
    "refuse_rows",
    "refuse_unit",
    "summarize",
    "taper",
    "tree_cells",
    "tree_order",
    "weighted_quantiles",
]
