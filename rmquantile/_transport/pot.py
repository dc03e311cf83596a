"""POT, imported without the libraries that it loads wherever it finds them.

They take seconds, and some claim a GPU or start threads that do not survive a fork. POT's own
switches would stay in force for a user who imports it later, and miss what loads torch indirectly.
"""

import sys
import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from .._base import Floats

_OPTIONAL = {"torch", "jax", "tensorflow", "cupy", "geomloss", "sklearn", "networkx", "cvxopt"}
_importing = threading.Lock()


class _Refusal:
    """An import hook that hides those libraries from the thread that made it."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()
        self.hid_any = False

    def find_spec(self, name: str, *_: Any, **__: Any) -> None:
        if name in _OPTIONAL and threading.get_ident() == self._thread:
            self.hid_any = True
            raise ModuleNotFoundError(name=name)


def emd(a: Floats, b: Floats, costs: Floats) -> tuple[Floats, dict[str, Any]]:
    """Return the dense plan and POT's log, which holds the potentials."""
    # By default POT stops after 100,000 iterations, and returns the plan it has by then.
    options = {"numItermax": 2**62, "log": True, "center_dual": False, "check_marginals": False}
    return _imported()(a, b, costs, **options)


@cache
def _imported() -> Callable[..., Any]:
    """Return POT's `emd`. A user who imports POT later gets a new copy, which lacks nothing."""
    with _importing:
        refusal = _Refusal()
        sys.meta_path.insert(0, refusal)
        try:
            return import_module("ot").emd
        finally:
            sys.meta_path.remove(refusal)
            if refusal.hid_any:
                for name in [name for name in list(sys.modules) if name.split(".")[0] == "ot"]:
                    del sys.modules[name]
