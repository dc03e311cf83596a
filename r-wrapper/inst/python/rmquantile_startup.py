"""Check this Python, then import the engine. Old Pythons must be able to run the check."""

import re
import sys
from importlib import import_module, metadata


def start(folder, requirements, watched):
    lacking = [line for line in requirements if not _is_met(*re.split(">=|,<", line))]
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        lacking.insert(0, "Python>=3.11")
    if lacking:
        raise ImportError(f"{sys.executable} lacks {', '.join(lacking)}.")
    # The folder stays on the path, since worker processes import the engine too.
    sys.path.insert(0, folder)
    import_module("rmquantile._base").Progress.watched = watched
    return import_module("rmquantile.r._calls").call


def _is_met(name, oldest, too_new=None):
    try:
        found = _numbers(metadata.version(name))
    except metadata.PackageNotFoundError:
        return False
    return found >= _numbers(oldest) and not (too_new and found >= _numbers(too_new))


def _numbers(version):
    return [int(part) for part in re.findall(r"\d+", version)]
