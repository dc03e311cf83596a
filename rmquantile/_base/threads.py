"""Threads for loops that release the GIL. None outlives its call, so forking stays safe."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from .progress import Progress

T = TypeVar("T")


def in_threads(function: Callable[[Any], T], pieces: Sequence[Any], label: str) -> list[T]:
    """Apply a function to short pieces of work. Ctrl-C is heard between them."""
    if len(pieces) == 1:
        return [function(pieces[0])]
    threads = min(thread_limit(), len(pieces))
    waiting, shown = deque(enumerate(pieces)), 0
    results: dict[int, T] = {}

    def work(done: Callable[[], None]) -> None:
        try:
            while (piece := _take(waiting)) is not None:
                results[piece[0]] = function(piece[1])
                done()
        finally:
            waiting.clear()

    def report() -> None:
        nonlocal shown
        before, shown = shown, len(results)
        bar.advance(shown - before)

    # The caller works too, since another thread can take a millisecond to get going.
    with Progress(label, len(pieces)) as bar, ThreadPoolExecutor(max(threads - 1, 1)) as pool:
        try:
            others = [pool.submit(work, lambda: None) for _ in range(threads - 1)]
            work(report)
        finally:
            waiting.clear()
    for other in others:
        other.result()
    return [results[k] for k in range(len(pieces))]


def _take(waiting: deque[T]) -> T | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def thread_limit() -> int:
    """Return the number of cores, or less if told so, as joblib and Dask tell their workers."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    told = (os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"))
    return max(min([cores or 1, *(int(count) for count in told if count.isdigit())]), 1)
