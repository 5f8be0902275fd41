"""`headfinal study`: the experiments of the two papers."""

import argparse
import hashlib
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ..files import InputError, write_bytes
from .common import Commands, add_command, add_encoding, note, open_output, positive, read_usable

if TYPE_CHECKING:
    from ..adaptation.ushiku import Corpora


def add_commands(commands: Commands) -> None:
    studies = commands.add_parser("study", help="reproduce a paper's experiments").add_subparsers(
        required=True, metavar="STUDY"
    )
    about = "Tables 2 to 5 and Figure 3 of Kanayama et al. (2018)"
    parser = add_command(studies, "kanayama", about, kanayama)
    parser.set_defaults(input_format=None, ids=None, encoding="utf-8")
    parser.add_argument("train", help="training data from headfinal convert")
    parser.add_argument("dev")
    parser.add_argument("test")
    parser.add_argument("--configs", type=Path, default=Path("configs"), metavar="FOLDER")
    parser.add_argument("--tokenizer", metavar="FOLDER", help="by default, the bundled one")
    parser.add_argument("--steps", type=positive, help="for each model, if not the configs' own")
    parser.add_argument(
        "--models",
        type=Path,
        required=True,
        metavar="FOLDER",
        help="keeps them, so that a run resumes",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")

    about = "the seven strategies of Ushiku et al. (2016), on two corpora of one word standard"
    parser = _add_domain_study(studies, "ushiku", about, target_sentences=1500)
    parser.set_defaults(run=ushiku)
    parser.add_argument(
        "--dictionary", metavar="FILE", help="words with tags, beside those of the general corpus"
    )

    about = "how much sooner suggested decisions pay than random ones"
    parser = _add_domain_study(studies, "suggest", about, target_sentences=6000)
    parser.set_defaults(run=suggestions)
    parser.add_argument(
        "--sizes",
        type=positive,
        nargs="+",
        default=[250, 500, 1000, 2000, 4000],
        metavar="N",
        help="numbers of decisions",
    )


def _add_domain_study(
    studies: Commands, name: str, about: str, *, target_sentences: int
) -> argparse.ArgumentParser:
    parser = studies.add_parser(name, help=about, description=about)
    parser.set_defaults(input_format=None, ids=None)
    parser.add_argument("general", help="a treebank of the general domain")
    parser.add_argument("target", help="a treebank of the target domain, to draw resources from")
    parser.add_argument("test", help="held-out trees of the target domain")
    parser.add_argument(
        "--target-sentences",
        type=positive,
        default=target_sentences,
        metavar="N",
        help=f"({target_sentences})",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    add_encoding(parser)
    return parser


def kanayama(arguments: argparse.Namespace) -> None:
    import spacy
    from spacy.tokens import DocBin

    from .. import ja
    from ..evaluate import kanayama, plots
    from ..evaluate.runner import make_texts

    plots.require_matplotlib()
    dev, test = (read_usable(arguments, [path]) for path in (arguments.dev, arguments.test))
    configs = [arguments.configs / name for name in ("kanayama2018.cfg", "default.cfg")]
    overrides = {"paths.train": arguments.train, "paths.tokenizer": arguments.tokenizer}
    if arguments.steps:
        overrides["training.max_steps"] = arguments.steps
    # Models are reused only if they were trained on the same things.
    inputs = [path.read_bytes() for path in (*configs, Path(arguments.train), ja.GRAMMAR)]
    digest = hashlib.sha256(b"".join(inputs) + repr(overrides).encode()).hexdigest()[:8]
    with TemporaryDirectory() as folder:
        # Training only logs its score on these, so a few are enough.
        overrides["paths.dev"] = str(Path(folder, "dev.spacy"))
        DocBin(docs=make_texts(spacy.blank("xx"), dev[:20], 1)).to_disk(overrides["paths.dev"])
        results = kanayama.run(
            kanayama.Setup(configs[0], configs[1], overrides, arguments.models / digest, note),
            dev,
            test,
        )
    _write_json(arguments.output / "tables.json", results)
    write_bytes(arguments.output / "example.txt", results["example"].encode())
    panel = "training sentences", "bunsetsu accuracy (%)", results["curves"]
    plots.plot(arguments.output / "learning-curve.svg", [panel])
    note(f"Wrote the tables, the example and the plot to {arguments.output}")


def _read_corpora(arguments: argparse.Namespace) -> Corpora:
    import random

    from ..adaptation.ushiku import Corpora
    from ..evaluate.plots import require_matplotlib

    require_matplotlib()
    general, target, test = (
        read_usable(arguments, [path])
        for path in (arguments.general, arguments.target, arguments.test)
    )
    return Corpora(
        general, random.Random(0).sample(target, min(arguments.target_sentences, len(target))), test
    )


def ushiku(arguments: argparse.Namespace) -> None:
    from ..adaptation import ushiku
    from ..evaluate.plots import plot
    from ..pipeline.word_lists import read_word_list

    corpora = _read_corpora(arguments)
    if arguments.dictionary:
        entries = read_word_list(arguments.dictionary, arguments.encoding)
        for word, line in entries:
            if not word.tag:
                raise InputError(arguments.dictionary, line, f"'{word.text}' has no tag")
        corpora = corpora._replace(dictionary=[(word.text, word.tag) for word, _ in entries])
    results = ushiku.Study(corpora, note).run()
    table = ushiku.as_table(results)
    _write_json(arguments.output / "scores.json", results)
    write_bytes(arguments.output / "table.md", table.encode())
    rows = results["strategies"]
    shown = [name for name in rows if "d" not in name]  # Figure 4 leaves out the dictionaries
    curves = {m: [(name, rows[name][m]["gain"]) for name in shown] for m in ushiku.MEASURES[:3]}
    plot(arguments.output / "gains.svg", [("strategy", "F-measure gained (points)", curves)])
    with open_output(None) as out:
        out.write(table)


def suggestions(arguments: argparse.Namespace) -> None:
    from .. import load
    from ..adaptation import simulation
    from ..adaptation.adapt import find_tokenizer
    from ..adaptation.ushiku import train_our_parser
    from ..evaluate.plots import plot
    from ..evaluate.runner import make_texts

    general, pool, test, _ = _read_corpora(arguments)
    note("Simulating boundaries")
    nlp = load()
    golds = list(make_texts(nlp, general, 1))
    find_tokenizer(nlp).train(golds, stacked=False)
    boundaries = simulation.simulate_boundaries(nlp, pool, test, arguments.sizes)
    note("Simulating arcs")
    arcs = simulation.simulate_arcs(train_our_parser(golds), pool, test, arguments.sizes)
    _write_json(arguments.output / "curves.json", {"boundaries": boundaries, "arcs": arcs})
    panels = [
        ("boundaries annotated", "word F1 (%)", boundaries),
        ("arcs annotated", "bunsetsu accuracy (%)", arcs),
    ]
    plot(arguments.output / "curves.svg", panels)
    note(f"Wrote the curves to {arguments.output}")


def _write_json(path: Path, value: object) -> None:
    write_bytes(path, (json.dumps(value, ensure_ascii=False, indent=2) + "\n").encode())
