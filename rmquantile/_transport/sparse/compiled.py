"""How the solver's loops are compiled and cached.

This file and `lanes` use private parts of Numba, which are why its version has an upper bound.
"""

import gc
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite import ir
from numba import config, njit, types
from numba.core import caching, cgutils, compiler, event, serialize
from numba.extending import intrinsic

from ..._base import Progress
from .. import store

# The loops release the GIL and allocate nothing, so they need no reference counting. They hold
# no NaN or infinity and may fuse multiplications with additions, but do not reorder sums.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "nnan", "ninf", "nsz"},
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_INLINED: dict[str, Any] = {"no_cpython_wrapper": True, "forceinline": True}
_INTERPRETED: bool = config.DISABLE_JIT  # type: ignore[attr-defined]

#: Stands in for infinity.
HUGE = 1e300
#: Elementary steps after which a kernel returns to Python, so that Ctrl-C is heard.
BUDGET = 1 << 20
#: An unsigned index spares Numba's test for a negative one, which doubles the time of hot loops.
U: Any = int if _INTERPRETED else np.uint64


def kernel(function: Callable[..., Any]) -> Any:
    """Mark a loop that Python calls. It compiles at its first call, and is kept in the store."""
    compiled: Any = njit(**_OPTIONS)(function)
    if not _INTERPRETED:
        compiled._cache = _Stored(function.__name__)
        compiled.compile = _collector_paused()(compiled.compile)
    return compiled


@contextmanager
def _collector_paused() -> Iterator[None]:
    """The compiler makes so many objects that collecting them takes a tenth of its time."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


def step(function: Callable[..., Any]) -> Any:
    """Mark a piece of such a loop."""
    compiled: Any = njit(**_OPTIONS, **_INLINED)(function)
    if not _INTERPRETED:
        # Numba would compile it anew for each constant argument, and for a counter's first value.
        template = compiled.get_call_template
        compiled.get_call_template = lambda kinds, named: template(
            tuple(map(types.unliteral, kinds)), named
        )
    return compiled


class _Stored(caching.NullCache):
    """Numba's own cache sees a kernel's file alone, and raises if it is damaged or unwritable."""

    def __init__(self, name: str) -> None:
        self._name = name

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        content = store.read(self._file(sig, target_context))
        if content is None:
            return None
        return compiler.CompileResult._rebuild(target_context, *pickle.loads(content))

    def save_overload(self, sig: Any, cres: Any) -> None:
        store.write(self._file(sig, cres.target_context), serialize.dumps(cres._reduce()))

    def _file(self, signature: Any, context: Any) -> str:
        versions = numba.__version__, llvmlite.__version__, np.__version__
        checked = config.BOUNDSCHECK  # type: ignore[attr-defined]
        key = str(signature), context.codegen().magic_tuple(), versions, checked
        return f"{self._name}-{sha256(repr(key).encode()).hexdigest()[:16]}"


def _prefetch(_typing_context: Any, array: Any, index: Any) -> Any:
    """Ask the processor to start loading array[index]. It never faults, and changes no value."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # read, keep close, data
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] + [cgutils.int32_t] * 3)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *flags])

    return types.void(array, index), generate


prefetch: Any = (lambda _array, _index: None) if _INTERPRETED else intrinsic(_prefetch)


class _ShowCompilation(event.Listener):
    def on_start(self, _: object) -> None:
        Progress.pulse("compiling, on first use only")

    def on_end(self, _: object) -> None:
        pass


event.register("numba:run_pass", _ShowCompilation())
