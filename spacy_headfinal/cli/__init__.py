"""The `headfinal` command. Each subcommand imports spaCy only when it runs, so help is quick."""

import argparse
import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib.util import LazyLoader, find_spec, module_from_spec
from typing import Any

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
    _spare_spacy_its_commands()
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


def _spare_spacy_its_commands() -> None:
    """spaCy imports its own command line, a seventh of our start. Python 3.15 can put that off."""
    if "spacy" not in sys.modules:
        spec: Any = find_spec("spacy")
        spec.loader = LazyLoader(spec.loader)  # so that a mistyped file is still refused at once
        sys.modules["spacy"] = spacy = module_from_spec(spec)
        vars(spacy)["__lazy_modules__"] = ["spacy.cli.info"]
        spec.loader.exec_module(spacy)
