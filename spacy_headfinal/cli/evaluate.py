"""`headfinal evaluate`."""

import argparse
import json

from ..files import write_bytes
from .common import (
    Commands,
    add_command,
    add_model_options,
    add_rules_option,
    add_treebank_options,
    load_pipeline,
    positive,
    read_usable,
)


def add_commands(commands: Commands) -> None:
    about = "score any spaCy pipeline against a treebank"
    parser = add_command(commands, "evaluate", about, run)
    parser.set_defaults(given="text")
    add_treebank_options(parser, "GOLD")
    add_model_options(parser)
    add_rules_option(parser)
    add = parser.add_argument
    start = parser.add_mutually_exclusive_group().add_argument
    start(
        "--gold-words",
        dest="given",
        action="store_const",
        const="words",
        help="start from the gold word forms, not from raw text",
    )
    start(
        "--gold-bunsetsu",
        dest="given",
        action="store_const",
        const="bunsetsu",
        help="start from the gold word forms and bunsetsu",
    )
    start(
        "--split-mode",
        choices=["A", "B", "C"],
        help="use spaCy's stock tokenizer in this mode, not the pipeline's",
    )
    add(
        "--join",
        type=lambda text: text if text == "documents" else positive(text),
        default=1,
        metavar="N|documents",
        help="join sentences into each text and give no boundaries",
    )
    add("--calibration", action="store_true", help="also measure the probabilities of arcs")
    add("--json", action="store_true", help="print JSON, not a table")
    add("-o", "--output", metavar="FILE", help="also write the scores as JSON")


def run(arguments: argparse.Namespace) -> None:
    from spacy.lang.ja import JapaneseTokenizer

    from ..evaluate import calibration
    from ..evaluate.runner import evaluate

    sentences = read_usable(arguments)
    nlp = load_pipeline(arguments)
    if arguments.split_mode:
        nlp.tokenizer = JapaneseTokenizer(nlp.vocab, arguments.split_mode)
    scores = evaluate(nlp, sentences, given=arguments.given, join=arguments.join)
    percentages = {
        name: round(100 * score, 2) for name, score in scores.items() if score is not None
    }
    if arguments.calibration:
        outcomes = calibration.measure(nlp, sentences, arguments.given)
        percentages["Calibration error"] = round(100 * outcomes.calibration_error, 2)
        for threshold in calibration.THRESHOLDS:
            for name, share in zip(("Arcs kept", "Precision"), outcomes.confident(threshold)):
                percentages[f"{name} at {threshold}"] = round(100 * share, 2)
    report = json.dumps(percentages, indent=2)
    if arguments.output:
        write_bytes(arguments.output, f"{report}\n".encode())
    print(
        report if arguments.json else "\n".join(f"{n:<18}{s:6.2f}" for n, s in percentages.items())
    )
