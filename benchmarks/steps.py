"""Splits the time of a run by step, for speed.py."""

import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from thinc.api import Model

from spacy_headfinal.cache import TypeCache
from spacy_headfinal.ja.sudachi import Analyser
from spacy_headfinal.pipeline.analysis import Analysis
from spacy_headfinal.pipeline.parser import HeadFinalParser
from spacy_headfinal.pipeline.tokenizer import HeadFinalTokenizer

STEPS = {
    "Sudachi": [(Analyser, "morphemes")],
    "folding and the segmenter": [(HeadFinalTokenizer, "cut")],
    "word types, looked up or new": [(TypeCache, "numbers")],
    "the network": [(Model, "predict")],
    "layout, grouping, grammar and search": [
        *((Analysis, name) for name in ("__init__", "group", "attach", "label")),
        (HeadFinalParser, "parse_tokens"),
    ],
}
REST = "making Docs"


@contextmanager
def timing_steps():
    """Gives the seconds of each step, less those of the steps that it calls."""
    seconds, running = Counter(dict.fromkeys(STEPS, 0)), [REST]
    last = time.perf_counter()

    def charge():
        nonlocal last
        now = time.perf_counter()
        seconds[running[-1]] += now - last
        last = now

    def timed(step, function):
        def call(*arguments, **options):
            charge()
            running.append(step)
            try:
                return function(*arguments, **options)
            finally:
                charge()
                running.pop()

        return call

    with ExitStack() as patches:
        for step, methods in STEPS.items():
            for owner, name in methods:
                patches.enter_context(patch.object(owner, name, timed(step, getattr(owner, name))))
        yield seconds
    charge()
