"""The folder in which the compiled solver is kept from one process to the next.

Nothing depends on it: a file that is missing, damaged or cannot be written costs a compilation.
"""

import os
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from .._geometry import Kind

# A folder or file can be missing, full or forbidden, and a user can have no home at all.
_UNUSABLE = (OSError, RuntimeError)
_CHECKSUM = sha256().digest_size


def read(name: str) -> bytes | None:
    """Return what was written under this name, if it is still there and whole."""
    with suppress(*_UNUSABLE):
        stored = (_folder() / name).read_bytes()
        checksum, content = stored[:_CHECKSUM], stored[_CHECKSUM:]
        if sha256(content).digest() == checksum:
            return content
    return None


def write(name: str, content: bytes) -> None:
    """Keep the content if possible. Other processes see all of it or nothing."""
    with suppress(*_UNUSABLE):
        _folder().mkdir(parents=True, exist_ok=True)
        draft = _folder() / f"{name}.{uuid4().hex}"
        try:
            draft.write_bytes(sha256(content).digest() + content)
            draft.replace(_folder() / name)
        finally:
            draft.unlink(missing_ok=True)


@cache
def _folder() -> Path:
    """Each version of the solver's sources has its own folder, since kernels span several files."""
    from platformdirs import user_cache_dir

    version = sha256(repr((sys.implementation.cache_tag, list(Kind))).encode())
    for source in sorted(Path(__file__).with_name("sparse").glob("*.py")):
        version.update(source.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("rmquantile", appauthor=False)
    return Path(root).expanduser().absolute() / f"solver-{version.hexdigest()[:16]}"
