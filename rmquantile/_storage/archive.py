"""Saved results: a versioned .npz of plain arrays and one JSON header, with no pickle."""

import json
import math
import os
import secrets
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np

from .._base import Floats, Ints
from .._geometry import Manifold, Points
from .labels import label_entries, read_index

FORMAT_VERSION = 2

File = str | os.PathLike[str] | IO[bytes]

_readers: dict[str, Callable[["Archive"], Any]] = {}


class _NewerFileError(ValueError):
    """A sound file that this release cannot read."""


def reads(kind: str) -> Callable[[Callable[["Archive"], Any]], Callable[["Archive"], Any]]:
    """Register the function that rebuilds one kind of result."""
    return lambda reader: _readers.setdefault(kind, reader)


def write(file: File, kind: str, header: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Write a result. A path keeps its earlier content until the new file is whole."""
    own = {"format": "rmquantile", "version": FORMAT_VERSION, "kind": kind}
    text = json.dumps(own | {"shapes": _shapes(arrays)} | header)
    arrays = {"header": np.frombuffer(text.encode(), dtype=np.uint8), **arrays}
    if not isinstance(file, str | os.PathLike):
        np.savez(file, **arrays)
        return
    path = Path(file).expanduser().resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {str(path.parent)!r} to save in.")
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as stream:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            np.savez(stream, **arrays)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def load(path: File) -> Any:
    """Read a result that its ``save`` method wrote.

    Loading runs no code from the file, and takes memory in proportion to the file's size.

    Parameters
    ----------
    path : path or binary file

    Returns
    -------
    Quantiles, DensityRegions or QuantileRegression

    Raises
    ------
    ValueError
        If the file is damaged, is not such a result, or comes from a newer release.

    Examples
    --------
    >>> import io
    >>> import rmquantile as rq
    >>> file = io.BytesIO()
    >>> rq.quantiles(rq.circle([5, 20, 30, 45, 80], units="degrees")).save(file)
    >>> rq.load(file).median
    <1 point on S¹: angle = 30>
    """
    if isinstance(path, str | os.PathLike):
        with Path(path).expanduser().open("rb") as stream:
            return load(stream)
    size = path.seek(0, os.SEEK_END)
    try:
        with zipfile.ZipFile(path) as members:
            archive = Archive(members, size)
        return _readers[archive.header["kind"]](archive)
    except (_NewerFileError, MemoryError):
        raise
    # The zip, npy and JSON parsers raise a dozen types between them.
    except Exception as error:
        raise ValueError(
            f"The file is damaged, or is not a result saved by rmquantile ({error})."
        ) from None


class Archive:
    """The content of a file, handed out only after checks. Each fault raises a ValueError."""

    def __init__(self, members: zipfile.ZipFile, size: int) -> None:
        # Arrays are stored uncompressed, so that a small file cannot unpack to fill memory.
        if sum(member.file_size for member in members.infolist()) > size:
            raise ValueError("its arrays claim more space than the file has")
        self.header = json.loads(_read_array(members, "header.npy").tobytes())
        self.require(self.header["format"] == "rmquantile", "the format")
        version = self.header["version"]
        if version > FORMAT_VERSION or self.header["kind"] not in _readers:
            raise _NewerFileError(
                f"The file comes from a newer release (format {version}, {self.header['kind']}). "
                "Upgrade rmquantile to read it."
            )
        names = [name for name in members.namelist() if name != "header.npy"]
        self._arrays = {name[:-4]: _read_array(members, name) for name in names}
        # Many arrays are optional, and the directory of a zip file has no checksum to miss one by.
        found = _shapes(self._arrays)
        for name, shape in self.header.get("shapes", {}).items():
            self.require(found.get(name) == shape, name)

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def require(self, sound: Any, what: str) -> None:
        """Refuse the file unless a condition holds."""
        if not sound:
            raise ValueError(f"{what} is not as it should be")

    def floats(self, name: str, *shape: int | None, missing: bool = False) -> Floats:
        """Return finite numbers, or NaN if `missing`; None in the shape stands for any length."""
        array = self._array(name, "f", shape).astype(np.float64)
        self.require(not (np.isinf(array) if missing else ~np.isfinite(array)).any(), name)
        return array

    def indices(self, name: str, length: int | None, stop: int) -> Ints:
        """Return whole numbers from 0 to stop − 1."""
        array = self._array(name, "i", (length,)).astype(np.int64)
        self.require(((array >= 0) & (array < stop)).all(), name)
        return array

    def vectors(
        self, name: str, manifold: Manifold, length: int | None = None, missing: bool = False
    ) -> Floats:
        """Return rows that are points of a space."""
        array = self.floats(name, length, manifold.width, missing=missing)
        self.require(not (np.abs(np.delete(array, manifold.real_columns, axis=1)) > 2).any(), name)
        self.require(not (np.abs(manifold.normalize(array) - array) > 1e-9).any(), name)
        return array

    def points(self, name: str) -> Points:
        """Return what `points_entry` stored; rows may be missing."""
        empty = Points.from_description(self.header[name], np.empty(0))
        vectors = self.vectors(name, empty.manifold, missing=True)
        columns = self.floats(f"{name}_columns", len(vectors), len(empty.names), missing=True)
        points = Points(empty.charts, vectors, columns, read_index(f"{name}_index", self._arrays))
        self.require(points.index is None or len(points.index) == len(points), f"{name}_index")
        with np.errstate(all="ignore"):
            rebuilt = points.factor(*range(len(points.charts))).vectors
        self.require(np.allclose(rebuilt, points.vectors, equal_nan=True), f"{name}_columns")
        return points

    def _array(self, name: str, kind: str, shape: tuple[int | None, ...]) -> np.ndarray:
        array = self._arrays[name]
        self.require(array.dtype.kind == kind and array.ndim == len(shape), name)
        self.require(all(a in (None, b) for a, b in zip(shape, array.shape, strict=True)), name)
        return array


def points_entry(name: str, points: Points) -> dict[str, Floats]:
    """Return the arrays that store points. The header holds ``points.describe()`` under `name`."""
    labels = label_entries(f"{name}_index", points.row_labels)
    return {name: points.vectors, f"{name}_columns": points.columns, **labels}


def _shapes(arrays: dict[str, Any]) -> dict[str, list[int]]:
    return {name: list(np.shape(array)) for name, array in arrays.items()}


def _read_array(members: zipfile.ZipFile, name: str) -> np.ndarray:
    """Read one .npy member without trusting its shape, which `numpy.load` would allocate."""
    with members.open(name) as stream:
        np.lib.format.read_magic(stream)
        shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)
        data = stream.read(members.getinfo(name).file_size)
    if dtype.kind not in "fiu" or math.prod(shape) * dtype.itemsize != len(data):
        raise ValueError(f"{name} does not hold the numbers that it claims")
    return np.frombuffer(data, dtype).reshape(shape, order="F" if fortran else "C")
