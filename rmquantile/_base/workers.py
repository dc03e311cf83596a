"""Work for joblib's workers, on any of its backends."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from .checks import check_count
from .progress import Progress

T = TypeVar("T")

_MOST_WORKERS = 1024
# Each worker gets this many tasks a round: enough that waiting for the last of them costs little.
_ROUND = 32


def check_jobs(n_jobs: Any) -> int | None:
    """Return a number of workers as joblib reads it: −1 is all cores, −2 all but one, and so on."""
    if n_jobs is None:
        return None
    if (count := check_count(n_jobs, "n_jobs", -_MOST_WORKERS, _MOST_WORKERS)) == 0:
        raise ValueError("n_jobs must be a number of workers, or -1 for all cores, not 0.")
    return count


def in_workers(
    function: Callable[..., T],
    tasks: Iterable[tuple[Any, ...]],
    count: int,
    n_jobs: int | None,
    label: str,
) -> Iterator[T]:
    """Yield ``function(*task)`` for `count` tasks, in order.

    The tasks are made in the calling thread, where a user's function is safe to call, and a round
    at a time, which bounds the memory. Large arrays reach a worker as read-only maps of a file.
    """
    from joblib import Parallel, delayed, effective_n_jobs

    tasks, n_jobs = iter(tasks), check_jobs(n_jobs)
    with Progress(label, count) as bar, Parallel(n_jobs) as parallel:
        while batch := list(islice(tasks, _ROUND * effective_n_jobs(n_jobs))):
            yield from parallel(delayed(function)(*task) for task in batch)
            bar.advance(len(batch))
