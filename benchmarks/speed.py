"""Times spacy_headfinal beside other pipelines, on one thread and on text that none has seen.

    python benchmarks/speed.py TEXT --peer ja_core_news_md --peer ja_ginza

TEXT holds a paragraph on each line, and may be compressed. Every round takes a fresh part of it
and runs each pipeline on that part in turn, so noise on the machine hits them alike.
"""

import os

for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

import argparse
import re
import resource
import tempfile
import time
from collections import deque
from itertools import chain, cycle, product, repeat
from pathlib import Path

import spacy
from commands import HEADFINAL, measure
from spacy.tokens import Doc
from steps import timing_steps

import spacy_headfinal
from spacy_headfinal.files import read_lines

REVIEW_LENGTH = 20
CHARACTERS_IN_10_MB = 3_500_000


def sentences(lines):
    return [sentence for line in lines for sentence in re.findall(r"[^。]+。?", line)]


def short_texts(lines):
    """Clauses, as stand-ins for one-line reviews."""
    clauses = (clause for line in lines for clause in re.split(r"[、。]", line))
    return [clause + "。" for clause in clauses if 5 <= len(clause) <= REVIEW_LENGTH]


def pipe(nlp, texts):
    return lambda: deque(nlp.pipe(texts), 0)


def one_at_a_time(nlp, texts):
    return lambda: deque(map(nlp, texts), 0)


def on_tokenised(nlp, texts):
    docs = list(map(nlp.make_doc, texts))
    return lambda: deque(nlp.pipe(docs), 0)


def on_bare_words(nlp, texts):
    docs = [Doc(nlp.vocab, [token.text for token in nlp.make_doc(text)]) for text in texts]
    return lambda: deque(nlp.pipe(docs), 0)


def tokenizer_only(nlp, texts):
    return lambda: deque(nlp.pipe(texts, disable=nlp.pipe_names), 0)


def one_huge_text(nlp, lines):
    """The stock tokenizer refuses a long text, so peers get it a paragraph at a time."""
    return pipe(nlp, ["\n".join(lines)] if "headfinal_parser" in nlp.pipe_names else lines)


CASES = {
    "pipe, paragraphs": (list, pipe),
    "pipe, sentences": (sentences, pipe),
    "pipe, short texts": (short_texts, pipe),
    "pipe, one huge text": (list, one_huge_text),
    "nlp(text), short texts": (short_texts, one_at_a_time),
    "components alone, sentences": (sentences, on_tokenised),
    "the same, on words alone": (sentences, on_bare_words),
    "tokenizer alone, sentences": (sentences, tokenizer_only),
}
# What users do with our pipeline alone, each from a list of sentences.
USES = {
    "pipe": lambda nlp, texts: nlp.pipe(texts),
    "n_process=2": lambda nlp, texts: nlp.pipe(texts, n_process=2),
    "with doc._.bunsetsu": lambda nlp, texts: (doc._.bunsetsu for doc in nlp.pipe(texts)),
    "with each head_bunsetsu": lambda nlp, texts: (
        span._.head_bunsetsu for doc in nlp.pipe(texts) for span in doc._.bunsetsu
    ),
    "with arcs(doc)": lambda nlp, texts: map(spacy_headfinal.arcs, nlp.pipe(texts)),
}


def take(lines, characters):
    taken = []
    while characters > 0:
        line = next(lines, None)
        if line is None:
            raise SystemExit("the text is too short; lower --characters or --rounds")
        # The stock tokenizer takes 49,149 bytes at most.
        if 0 < len(line := line.strip()) < 10_000:
            taken.append(line)
            characters -= len(line)
    return taken


def user_seconds():
    """On some virtual machines the kernel is slow to supply memory, of which the peers need more."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_utime


def timed(nlp, interface, texts, share):
    """Seconds and characters."""
    texts = texts[:: round(1 / share)]
    run = interface(nlp, texts)
    start = user_seconds()
    run()
    return user_seconds() - start, sum(map(len, texts))


def show(case, results):
    """`results` has a list of seconds and characters for each pipeline, ours first."""
    speeds = [sum(size for _, size in runs) / sum(spent for spent, _ in runs) for runs in results]
    cells = [f"{speeds[0]:,.0f}", *(f"{s:,.0f} ({speeds[0] / s:.1f}x)" for s in speeds[1:])]
    print(f"{case:<30}" + "".join(f"{cell:>24}" for cell in cells), flush=True)


def time_command(texts, peers, arguments):
    """The whole process, on the clock, beside peers that are loaded and write nothing."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "text.txt").write_text("\n".join(texts), "utf-8")
        size, samples = sum(map(len, texts)), cycle(texts)
        ours = {name: [] for name in ("conllu", "cabocha", "jsonl")}
        theirs = [[] for _ in peers]  # the text is the same for each format, so these are pooled
        for _, (name, runs) in product(range(arguments.rounds), ours.items()):
            seconds, _ = measure(f"{HEADFINAL}parse text.txt -o out.{name}", folder)
            Path(folder, f"out.{name}").unlink()
            runs.append((seconds, size))
            sample = take(samples, arguments.characters)
            for peer_runs, (nlp, share) in zip(theirs, peers):
                peer_runs.append(timed(nlp, pipe, sample, share))
        for name, runs in ours.items():
            show(f"parse 10 MB to {name}", [runs, *theirs])


def time_uses(lines, nlp, arguments):
    """On the clock, as one of them starts processes."""
    print("\ncharacters a second, sentences")
    results = {name: [] for name in USES}
    for _, (name, use) in product(range(arguments.rounds), USES.items()):
        texts = sentences(take(lines, arguments.characters))
        start = time.perf_counter()
        deque(use(nlp, texts), 0)
        results[name].append((time.perf_counter() - start, sum(map(len, texts))))
    for name, runs in results.items():
        show(name, [runs])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("text")
    parser.add_argument("--peer", action="append", default=[], help="a pipeline's name or folder")
    parser.add_argument("--characters", type=int, default=100_000, help="in each round")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--peer-shares",
        type=float,
        nargs="+",
        default=[],
        help="of each round, for each peer that would take too long over all of it",
    )
    arguments = parser.parse_args()

    pipelines = {"ours": spacy_headfinal.load()}
    pipelines |= {Path(name).name: spacy.load(name, exclude=["ner"]) for name in arguments.peer}
    contenders = list(zip(pipelines.values(), chain([1], arguments.peer_shares, repeat(1))))
    lines = read_lines(arguments.text)
    for nlp in pipelines.values():
        deque(nlp.pipe(take(lines, 2000)), 0)

    print(f"{'characters a second':<30}" + "".join(f"{name[:22]:>24}" for name in pipelines))
    for case, (prepare, interface) in CASES.items():
        results = [[] for _ in contenders]
        for _ in range(arguments.rounds):
            texts = prepare(take(lines, arguments.characters))
            for runs, (nlp, share) in zip(results, contenders):
                runs.append(timed(nlp, interface, texts, share))
        show(case, results)
    large = take(lines, CHARACTERS_IN_10_MB)
    time_command(large, contenders[1:], arguments)
    lines = chain(lines, large)  # which our pipeline in this process has not seen
    time_uses(lines, pipelines["ours"], arguments)

    texts = take(lines, arguments.characters)
    with timing_steps() as seconds:
        pipe(pipelines["ours"], texts)()
    print("\nmicroseconds a character in pipe, paragraphs")
    for step, spent in seconds.items():
        print(f"{step:<30}{1e6 * spent / sum(map(len, texts)):>8.2f}")


if __name__ == "__main__":
    main()
