"""`headfinal study`: the experiments of the two papers."""

import argparse
import hashlib
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from ..files import write_bytes
from .common import Commands, note, positive, read_usable


def add_commands(commands: Commands) -> None:
    studies = commands.add_parser("study", help="reproduce a paper's experiments").add_subparsers(
        required=True, metavar="STUDY"
    )
    about = "Tables 2 to 5 and Figure 3 of Kanayama et al. (2018)"
    parser = studies.add_parser("kanayama", help=about, description=about)
    parser.set_defaults(run=kanayama, input_format=None, ids=None, encoding="utf-8")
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
    report = json.dumps(results, ensure_ascii=False, indent=2) + "\n"
    write_bytes(arguments.output / "tables.json", report.encode())
    write_bytes(arguments.output / "example.txt", results["example"].encode())
    panel = "training sentences", "bunsetsu accuracy (%)", results["curves"]
    plots.plot(arguments.output / "learning-curve.svg", [panel])
    note(f"Wrote the tables, the example and the plot to {arguments.output}")
