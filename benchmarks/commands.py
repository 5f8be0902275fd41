"""Times each `headfinal` command as a process, at a usual size and at ten times that.

    python benchmarks/commands.py TEXT TREEBANK [NAME ...]

TEXT holds a paragraph on each line, and is repeated if it is too short. TREEBANK is a file of
labelled trees, with 5,000 sentences or more. NAMEs choose the rows that start with them.
"""

import argparse
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from spacy_headfinal.files import read_lines

MEGABYTE = 1_000_000
HEADFINAL = "-m spacy_headfinal "
STARTS = {
    "start, first run": HEADFINAL + "parse line.txt",
    "start, later runs": HEADFINAL + "parse line.txt",
    # Python's tidying up would come after the parse, so it is left out.
    "start, in Python": "-c 'import os, spacy_headfinal as h; h.load()(\"猫が鳴く。\"); os._exit(0)'",
}
TRAIN = (
    f"-m spacy train {shlex.quote(str(Path(__file__).resolve().parents[1] / 'configs/default.cfg'))}"
    " --paths.train trees.spacy --paths.dev usual.spacy --training.max_steps {steps}"
)
# For each: its input at the usual size, and its arguments.
ROWS = {
    "parse to conllu": ("1 MB", "parse text.txt -o out.conllu"),
    "parse to cabocha": ("1 MB", "parse text.txt -o out.cabocha"),
    "parse to jsonl": ("1 MB", "parse text.txt -o out.jsonl"),
    "parse to csv": ("1 MB", "parse text.txt -o out.csv"),
    "parse, 2 jobs": ("1 MB", "parse text.txt -o out.conllu --jobs 2"),
    "parse with rules": ("1 MB, 20 rules", "parse text.txt -o out.conllu --rules my.rules"),
    "adapt to words": ("10,000 words", "adapt --words words.txt -o with-words"),
    "parse with words": ("1 MB", "parse text.txt -o out.conllu --model with-words"),
    "adapt to tags": ("500 sentences", "adapt --tagged trees.conllu -o with-tags"),
    "parse with tags": ("1 MB", "parse text.txt -o out.conllu --model with-tags"),
    "adapt to trees": ("500 trees", "adapt --trees trees.conllu -o with-trees"),
    "explain": ("50 kB", "explain -"),
    "suggest": ("1 MB", "suggest text.txt -o suggested"),
    "convert": ("500 trees", "convert trees.conllu -o trees.spacy"),
    "evaluate": ("500 trees", "evaluate trees.conllu"),
    "train-tokenizer": ("500 trees", "train-tokenizer trees.conllu -o tokenizer"),
    "spacy train": ("500 trees, 400 steps", TRAIN),
}


def measure(arguments, folder, stdin=os.devnull, **environment):
    """Seconds, and the peak resident mebibytes of the largest process."""
    start = time.perf_counter()
    with open(stdin) as source, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            [sys.executable, *shlex.split(arguments)],
            cwd=folder,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"} | environment,
            stdin=source,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            raise SystemExit(f"{arguments} failed: {errors.read().decode()}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def write_text(path, lines, size):
    with open(path, "wb") as file:
        for line in cycle(lines):
            if file.tell() >= size:
                return
            file.write(line.encode())


def prepare(folder, lines, trees, scale):
    write_text(folder / "text.txt", lines, scale * MEGABYTE)
    write_text(folder / "short.txt", lines, scale * MEGABYTE // 20)
    (folder / "trees.conllu").write_text("".join(trees[: scale * 500]), "utf-8")
    (folder / "usual.conllu").write_text("".join(trees[-500:]), "utf-8")
    for name in ("trees", "usual"):
        measure(f"{HEADFINAL}convert {name}.conllu -o {name}.spacy", folder)
    names = sorted({name for line in lines for name in re.findall("[一-鿿]{3,8}", line)})
    random.Random(0).shuffle(names)
    (folder / "words.txt").write_text("\n".join(names[: scale * 10_000]), "utf-8")
    rules = (
        f"prefer rule-{number}:\n    from: has[{name[:2]}]\n    to: final\n"
        for number, name in enumerate(names[: scale * 20])
    )
    (folder / "my.rules").write_text("\n".join(rules), "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("text")
    parser.add_argument("treebank", type=os.path.abspath)
    parser.add_argument("names", nargs="*", default=[""])
    arguments = parser.parse_args()
    wanted, lines = tuple(arguments.names), list(read_lines(arguments.text))

    def show(name, *results):
        cells = "".join(f"{seconds:9.1f} s{memory:6.0f} MiB" for seconds, memory in results)
        print(f"{name:<45}{cells}", flush=True)

    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        measure(f"{HEADFINAL}convert {shlex.quote(arguments.treebank)} -o all.conllu", root)
        trees = [f"{tree}\n\n" for tree in (root / "all.conllu").read_text("utf-8").split("\n\n")]
        write_text(root / "line.txt", lines, 1)
        for name, command in STARTS.items():
            if name.startswith(wanted):
                show(name, measure(command, root, NUMBA_CACHE_DIR=scratch))
        measure(f"{HEADFINAL}parse line.txt", root)  # so that no row below has to compile
        for scale in (1, 10):
            (root / str(scale)).mkdir()
            prepare(root / str(scale), lines, trees[:-1], scale)
        for name, (size, command) in ROWS.items():
            if name.startswith(wanted):
                command = command if command == TRAIN else HEADFINAL + command
                results = [
                    measure(command.format(steps=400 * n), root / str(n), root / f"{n}/short.txt")
                    for n in (1, 10)
                ]
                show(f"{name} ({size})", *results)
        write_text(root / "huge.txt", lines, 100 * MEGABYTE)
        for jobs in (1, 2):
            if (name := f"100 MB, --jobs {jobs}").startswith(wanted):
                show(name, measure(f"{HEADFINAL}parse huge.txt --jobs {jobs}", root))


if __name__ == "__main__":
    main()
