"""The `headfinal` command. Each subcommand imports spaCy only when it runs, so help is quick."""

import argparse
import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence

from .. import __version__
from . import adapt, convert, evaluate, parse, rules, studies, workflow


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="headfinal", description="Parse Japanese into words, bunsetsu and dependency trees."
    )
    parser.add_argument("--version", action="version", version=f"spacy_headfinal {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (parse, convert, evaluate, rules, adapt, workflow, studies):
        module.add_commands(commands)
    arguments = parser.parse_args(argv)

    # Our matrices are too small to gain from threads, which only compete with --jobs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing spaCy and compiling make a great many objects, and hardly any garbage.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # or the exit goes over them all several times
    # As an exception, so that a half-written output is cleared away.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        print(f"headfinal: {cause}", file=sys.stderr)
        return 1
    except ValueError as error:
        print(f"headfinal: {error}", file=sys.stderr)
        return 1
    return 0
