"""Work that is spread over processes."""

import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time
from itertools import count, islice

import pytest

from spacy_headfinal.processes import map_in_processes


def test_results_keep_the_order_and_stop_at_an_error():
    results = map_in_processes(int, [*map(str, range(50)), "x", "51"], 3)
    assert list(islice(results, 50)) == list(range(50))
    with pytest.raises(ValueError, match="'x'"):
        next(results)
    assert not multiprocessing.active_children()


def test_none_gives_out_what_is_due_before_more_is_read():
    items = iter([-1, -2, None, -3])
    results = map_in_processes(abs, items, 2)
    assert (next(results), next(results), next(items)) == (1, 2, -3)
    results.close()


def test_it_reads_little_ahead_and_ends_its_workers_when_it_is_left():
    items = count()
    results = map_in_processes(abs, items, 2)
    assert next(results) == 0
    results.close()
    assert next(items) < 10 and not multiprocessing.active_children()


def test_a_default_timeout_for_sockets_does_not_end_a_worker():
    socket.setdefaulttimeout(0.001)
    try:
        slow = (time.sleep(0.05) or 2_000_000 for _ in range(4))
        assert list(map_in_processes(bytes, slow, 2)) == [bytes(2_000_000)] * 4
    finally:
        socket.setdefaulttimeout(None)


def test_a_worker_that_is_killed_while_it_sends_is_reported():
    results = map_in_processes(bytes, [1, *[10_000_000] * 20], 2)
    assert next(results) == b"\0"
    time.sleep(0.2)  # so that each is held up by its full pipe
    for worker in multiprocessing.active_children():
        worker.kill()
    with pytest.raises(OSError, match="a worker process died"):
        list(results)


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_workers_end_with_a_parent_that_is_killed():
    script = """
import os
from spacy_headfinal.processes import map_in_processes
for result in map_in_processes(abs, range(99), 3):
    if result == 50:
        os.kill(os.getpid(), 9)
"""
    # The output ends only when every process that inherited it has ended.
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (finished.returncode, finished.stderr) == (-signal.SIGKILL, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="forks only on Linux")
@pytest.mark.parametrize(
    ("before", "kind"),
    [
        ("", "ForkProcess"),
        (
            "threading.Thread(target=threading.Event().wait, daemon=True).start()",
            "ForkServerProcess",
        ),
        ("import numpy; numpy.ones((500, 500)) @ numpy.ones((500, 500))", "ForkProcess"),
        ("import faulthandler; faulthandler.dump_traceback_later(99)", "ForkServerProcess"),  # in C
        ("multiprocessing.set_start_method('spawn')", "SpawnProcess"),
        ("cli.main(['parse', os.devnull, '--format', 'csv', '-o', os.devnull])", "ForkProcess"),
    ],
)
def test_workers_fork_unless_a_thread_or_the_program_rules_it_out(before, kind):
    script = f"""
import multiprocessing, os, threading
from spacy_headfinal import cli
from spacy_headfinal.processes import map_in_processes
{before}
for result in map_in_processes(abs, [-7], 2):
    print(result, *(type(child).__name__ for child in multiprocessing.active_children()))
"""
    threads = {"OPENBLAS_NUM_THREADS": "2"}
    command = [sys.executable, "-W", "always", "-c", script]
    finished = subprocess.run(command, capture_output=True, text=True, env=os.environ | threads)
    assert (finished.stdout.split(), finished.stderr) == (["7", kind], "")
