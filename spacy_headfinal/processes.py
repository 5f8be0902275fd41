"""Spreads a stream of work over processes.

Each has a pipe of its own, which ends when either side dies. The standard library's pools share
one, and wait for ever if a worker is killed while it sends a large result. A pipe is a pair of
sockets, as a `Connection` copies each message whole at both ends.
"""

import multiprocessing
import os
import pickle
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from functools import cached_property
from itertools import chain
from multiprocessing import Process, connection
from pathlib import Path
from socket import socket, socketpair
from typing import Any

from .garbage import collection_paused

# Empty until a worker has answered, and then its result and its error.
type Outcome = list[Any]

_ITEMS_AHEAD = 3  # for each process
_BROKEN = EOFError, OSError, pickle.UnpicklingError


def map_in_processes[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item | None], jobs: int
) -> Generator[Result]:
    """The results in order. None among the items has all earlier results given out at once.

    `work` goes to each process only once, so it may be large and keep state.
    """
    pending: deque[Outcome] = deque()
    with closing(_Workers(work, jobs)) as workers:
        for item in chain(items, [None]):
            if item is not None:
                pending.append(workers.submit(item))
            while pending and (item is None or pending[0] or len(pending) > _ITEMS_AHEAD * jobs):
                while not pending[0]:
                    workers.collect()
                if pending[0][1]:
                    raise pending[0][1]
                yield pending.popleft()[0]


class _Workers:
    """They start as they are needed, and have one item at a time."""

    def __init__(self, work: Callable[..., Any], jobs: int) -> None:
        self._work, self._jobs = work, jobs
        self._processes: dict[socket, Process] = {}  # by our end of its pipe
        self._busy: dict[socket, Outcome] = {}

    def submit(self, item: Any) -> Outcome:
        if len(self._busy) == self._jobs:
            self.collect()
        pipe = next(iter(self._processes.keys() - self._busy.keys()), None) or self._start()
        with suppress(OSError):  # `collect` reports a dead worker
            _send(pipe, item)
        return self._busy.setdefault(pipe, [])

    def collect(self) -> None:
        """Wait for at least one answer."""
        ready: list[Any] = connection.wait(self._busy)
        for pipe in ready:
            try:
                self._busy.pop(pipe).extend(_receive(pipe))
            except _BROKEN:
                cause = "if it printed no error, perhaps for lack of memory"
                raise OSError(f"a worker process died; {cause}") from None

    def close(self) -> None:
        for pipe, process in self._processes.items():
            process.kill()
            process.join()
            pipe.close()

    def _start(self) -> socket:
        ours, theirs = socketpair()
        ours.setblocking(True)  # whatever default timeout the program has set
        context = _context()
        work = self._work if context.get_start_method() == "fork" else _Packed(self._work)
        with theirs:
            process = context.Process(target=_serve, args=(work, theirs, ours), daemon=True)
            process.start()
        self._processes[ours] = process
        return ours


def _context() -> Any:
    """Forks where that is safe and the program has chosen no way: any other takes seconds."""
    chosen = multiprocessing.get_start_method(allow_none=True)
    return multiprocessing.get_context(chosen or ("fork" if _can_fork() else None))


def _can_fork() -> bool:
    """Whether no other thread would be running at the fork."""
    if _count_threads() > 1 and threading.active_count() == 1:
        # OpenBLAS ends its threads at any fork, so a trial one leaves only those that matter.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            if not (child := os.fork()):
                os._exit(0)
        with suppress(ProcessLookupError, ChildProcessError):  # the program may reap its children
            os.kill(child, signal.SIGKILL)  # it may be stuck on another thread's lock
            os.waitpid(child, 0)
    return _count_threads() == 1


def _count_threads() -> int:
    """With those of libraries. It is 0 outside Linux."""
    return len(list(Path("/proc/self/task").glob("*")))


class _Packed:
    """Unpickles at the first call. At the start, each worker would wait for the last one's imports."""

    def __init__(self, work: Callable[..., Any]) -> None:
        self._pickled = pickle.dumps(work, pickle.HIGHEST_PROTOCOL)

    @cached_property
    def _work(self) -> Any:
        with collection_paused():
            return pickle.loads(self._pickled)

    def __call__(self, item: Any) -> Any:
        return self._work(item)


def _serve(work: Callable[..., Any], pipe: socket, other_end: socket) -> None:
    other_end.close()  # a fork inherits it
    pipe.setblocking(True)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    with suppress(*_BROKEN):
        while True:
            _send(pipe, _attempt(work, _receive(pipe)))


def _send(pipe: socket, message: Any) -> None:
    with pipe.makefile("wb") as stream:
        pickle.dump(message, stream, pickle.HIGHEST_PROTOCOL)


def _receive(pipe: socket) -> Any:
    """Nothing follows a message until it is answered, so the buffer cannot read past its end."""
    with pipe.makefile("rb") as stream:
        return pickle.load(stream)


def _attempt(work: Callable[..., Any], item: Any) -> tuple[Any, Exception | None]:
    try:
        return work(item), None
    except Exception as error:
        return None, error
