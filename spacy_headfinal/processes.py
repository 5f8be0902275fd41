"""Spreads a stream of work over processes."""

import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from itertools import chain
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_AHEAD = 3  # for each process
_work: Any = None


def map_in_processes(
    work: Callable[[Item], Result], items: Iterable[Item | None], jobs: int
) -> Generator[Result, None, None]:
    """The results in order. None among the items has all earlier results given out at once.

    `work` goes to each process only once, so it may be large and keep state.
    """
    pending: deque[Future[Result]] = deque()
    pool = ProcessPoolExecutor(jobs, initializer=_start, initargs=(work,))
    try:
        for item in chain(items, [None]):
            if item is not None:
                pending.append(pool.submit(_run, item))
            while len(pending) > (0 if item is None else _ITEMS_AHEAD * jobs):
                yield pending.popleft().result()
    except BrokenExecutor:
        raise OSError("a worker process died, perhaps for lack of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[..., Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers


def _run(item: Any) -> Any:
    return _work(item)
