"""Checks and times the parser on a GPU, beside the CPU and spaCy's own parser on the same card.

    python benchmarks/gpu.py prepare TEXT TRAIN DEV FOLDER    # where the dictionary is
    python benchmarks/gpu.py run FOLDER                       # where the GPU is

The first step stores tokenised Docs, so that the second needs no Sudachi. spaCy's parser is its
default CPU configuration with a morphologizer, trained just long enough to build real trees.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import random
import sys
import time
from itertools import islice
from pathlib import Path
from statistics import median

import spacy
from spacy.cli.init_config import init_config
from spacy.tokens import DocBin
from spacy.training import Example, minibatch_by_words
from thinc.api import Adam, use_ops

import spacy_headfinal
import spacy_headfinal.registry
from spacy_headfinal.files import read_lines

LINES = 6000
BATCH_SIZE = 2000
ROUNDS = 3


def prepare(text, train, dev, folder):
    nlp = spacy_headfinal.load()
    lines = (line.strip() for line in islice(read_lines(text), LINES))
    DocBin(docs=map(nlp.make_doc, lines)).to_disk(Path(folder, "text.spacy"))
    for name, path in (("train", train), ("dev", dev)):
        golds = list(DocBin().from_disk(path).get_docs(nlp.vocab))
        pairs = [doc for gold in golds for doc in (nlp.make_doc(gold.text), gold)]
        DocBin(docs=pairs).to_disk(Path(folder, f"{name}.spacy"))


def read(nlp, folder, name):
    return list(DocBin().from_disk(Path(folder, f"{name}.spacy")).get_docs(nlp.vocab))


def examples(nlp, folder, name):
    docs = read(nlp, folder, name)
    return list(map(Example, docs[::2], docs[1::2]))


def ours(**config):
    nlp = spacy.blank("xx")
    nlp.add_pipe("headfinal_parser", config=config)
    return nlp


def theirs():
    config = init_config(lang="xx", pipeline=["morphologizer", "parser"], optimize="efficiency")
    return spacy.util.load_model_from_config(config, auto_fill=True)


def train(nlp, folder, steps, rate):
    """Returns the words trained on in a second."""
    spacy.util.fix_random_seed(0)
    data = examples(nlp, folder, "train")
    optimizer = nlp.initialize(lambda: data, sgd=Adam(rate, use_averages=False))
    epochs = (random.sample(data, len(data)) for _ in range(steps))
    batches = list(islice((b for epoch in epochs for b in minibatch_by_words(epoch, 800)), steps))
    for step, batch in enumerate(batches):
        if step == 5:  # after the kernels are compiled
            start = time.perf_counter()
        optimizer.learn_rate = rate * (1 - step / steps)
        nlp.update(batch, drop=0.2, sgd=optimizer)
    words = sum(len(example) for batch in batches[5:] for example in batch)
    return words / (time.perf_counter() - start)


def parse(nlp, folder, limit=None):
    """Returns the heads and relations, and the words parsed in a second after a third as warm-up."""
    docs = read(nlp, folder, "text")[:limit]
    list(nlp.pipe(docs[: len(docs) // 3], batch_size=BATCH_SIZE))
    start = time.perf_counter()
    timed = list(nlp.pipe(docs[len(docs) // 3 :], batch_size=BATCH_SIZE))
    speed = sum(map(len, timed)) / (time.perf_counter() - start)
    return [row for doc in docs for row in doc.to_array(["HEAD", "DEP", "POS"]).tolist()], speed


def show(device, name, speeds):
    spread = f" ({min(speeds):,.0f} to {max(speeds):,.0f})" if len(speeds) > 1 else ""
    print(f"{device}: {name} parses {median(speeds):,.0f} words a second{spread}")


def run(folder):
    peer = theirs()
    train(peer, folder, 60, 0.002)
    trees = {}
    for device, rounds, peer_lines in (("cupy", ROUNDS, LINES), ("numpy", 1, LINES // 4)):
        speeds, peer_speeds = [], []
        with use_ops(device):
            for _ in range(rounds):  # with new pipelines, which have met none of the words
                trees[device], speed = parse(ours(), folder)
                speeds.append(speed)
                peer_speeds.append(
                    parse(theirs().from_bytes(peer.to_bytes()), folder, peer_lines)[1]
                )
        show(device, "ours", speeds)
        show(device, "spaCy's", peer_speeds)
    differing = sum(a != b for a, b in zip(*trees.values()))
    print(f"{differing} of {len(trees['numpy']):,} words differ between the devices")
    for device in trees:
        with use_ops(device):
            nlp = ours(weights=None)
            speed = train(nlp, folder, 1000, 0.004)
            score = nlp.evaluate(examples(nlp, folder, "dev"))["ud_las"]
            print(f"{device}: ours trains on {speed:,.0f} words a second, to a LAS of {score:.2%}")


if __name__ == "__main__":
    {"prepare": prepare, "run": run}[sys.argv[1]](*sys.argv[2:])
