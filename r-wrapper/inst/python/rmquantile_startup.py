"""Check this Python, then import the engine. Old Pythons must be able to run the check."""

import hashlib
import os
import re
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from importlib import import_module, metadata
from pathlib import Path

# Another library's version may be running from its copy, so a copy stays this long after a start.
_KEPT_SECONDS = 30 * 86400


def borrow(requirements, environment):
    """Take what this Python lacks from a virtual environment, and say whether that is enough."""
    if _lacking(requirements):
        sys.path[:0] = _packages_of(Path(environment))
    return not _lacking(requirements)


def start(folder, requirements, watched, scratch):
    """Return the engine's entry point. `scratch` serves if the user's cache cannot be written."""
    lacking = _lacking(requirements)
    if lacking:
        raise ImportError(f"{sys.executable} lacks {', '.join(lacking)}.")
    from platformdirs import user_cache_path

    try:
        home = _copy(Path(folder), user_cache_path("rmquantile", appauthor=False))
    except OSError:
        home = _copy(Path(folder), Path(scratch))
    # The folder stays on the path, since worker processes import the engine too.
    sys.path.insert(0, str(home))
    import_module("rmquantile._base").Progress.watched = watched
    return import_module("rmquantile.r._calls").call


def _copy(folder, cache):
    """Python writes bytecode beside what it imports, so it gets a copy outside R's library."""
    sources = sorted((folder / "rmquantile").rglob("*.py"))
    digest = hashlib.sha256()
    for path in sources:
        digest.update(str(path.relative_to(folder)).encode() + path.read_bytes())
    home = cache / f"r-engine-{digest.hexdigest()[:16]}"
    if not home.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as draft:
            skip = shutil.ignore_patterns("__pycache__")
            shutil.copytree(folder / "rmquantile", Path(draft, "whole", "rmquantile"), ignore=skip)
            Path(draft, "whole").rename(home)
    with suppress(OSError):
        os.utime(home)
        for old in cache.glob("r-engine-*"):
            if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
                # Moved first, so that no session finds half a copy.
                with tempfile.TemporaryDirectory(dir=cache) as waste:
                    old.rename(Path(waste, "old"))
    return home


def _packages_of(environment):
    """Return the folders of an environment's packages, if they are for this version of Python."""
    settings = environment / "pyvenv.cfg"
    pattern = r"^version\w* = {}\.{}\b".format(*sys.version_info)
    if not settings.is_file() or not re.search(pattern, settings.read_text("utf-8"), re.MULTILINE):
        return []
    places = "Lib/site-packages", "lib/python*/site-packages"
    return [str(path) for place in places for path in environment.glob(place)]


def _lacking(requirements):
    lacking = [line for line in requirements if not _is_met(*re.split(">=|,<", line))]
    return ["Python>=3.11"] * (sys.version_info[:2] < (3, 11)) + lacking


def _is_met(name, oldest, too_new=None):
    try:
        loaded = getattr(sys.modules.get(name), "__version__", None)
        found = _numbers(loaded or metadata.version(name))
    except metadata.PackageNotFoundError:
        return False
    return found >= _numbers(oldest) and not (too_new and found >= _numbers(too_new))


def _numbers(version):
    return [int(part) for part in re.findall(r"\d+", version)]
