"""`headfinal adapt`, `headfinal advise` and `headfinal suggest`."""

import argparse
import json
import re
from itertools import islice
from pathlib import Path

from ..files import InputError, read_lines
from .common import (
    Commands,
    add_command,
    add_encoding,
    add_model_options,
    is_treebank,
    load_pipeline,
    note,
    open_bytes,
    open_output,
    positive,
)

RESOURCES = {
    "words": "a word list, a KyTea dictionary or a Sudachi user CSV",
    "segmented": "KyTea full or partial annotation, or CoNLL-U",
    "tagged": "KyTea annotation with tags, or CoNLL-U",
    "trees": "CoNLL-U, CaboCha or KNP; heads may be missing",
}


def add_commands(commands: Commands) -> None:
    about = "adapt a pipeline to a domain with any mix of resources"
    adapting = add_command(commands, "adapt", about, adapt)
    adapting.add_argument("-o", "--output", required=True, metavar="FOLDER")
    for name, forms in RESOURCES.items():
        adapting.add_argument(
            f"--{name}", nargs="+", action="extend", default=[], metavar="FILE", help=forms
        )
    adapting.add_argument(
        "--dev", metavar="GOLD", help="print each step's score on this before and after"
    )

    about = "measure a domain's coverage, and recommend what to annotate"
    advising = add_command(commands, "advise", about, advise)
    advising.add_argument(
        "sample", metavar="SAMPLE", help="KyTea annotation, a treebank or raw text"
    )
    advising.add_argument(
        "--raw",
        action=argparse.BooleanOptionalAction,
        help="whether it is raw text; by default, spaces between its words tell",
    )
    advising.add_argument(
        "--top", type=positive, default=20, metavar="N", help="unknown words to list (20)"
    )
    advising.add_argument("--json", action="store_true")

    about = "write the boundaries and arcs that the pipeline is least sure of, to be corrected"
    suggesting = add_command(commands, "suggest", about, suggest)
    suggesting.add_argument("text", metavar="TEXT", help="a file of raw text")
    suggesting.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("suggestions"),
        metavar="FOLDER",
        help="(suggestions)",
    )
    suggesting.add_argument("--boundaries", type=positive, default=200, metavar="N", help="(200)")
    suggesting.add_argument("--arcs", type=positive, default=200, metavar="N", help="(200)")
    for parser in (adapting, advising, suggesting):
        add_encoding(parser)
        add_model_options(parser)


def adapt(arguments: argparse.Namespace) -> None:
    from .. import adapt

    paths = {name: getattr(arguments, name) for name in RESOURCES}
    with open_output(None) as out:
        adapt(
            arguments.output,
            model=load_pipeline(arguments),
            dev=arguments.dev,
            encoding=arguments.encoding,
            report=lambda line: print(line, file=out, flush=True),
            **paths,
        )


def _looks_segmented(lines: list[str]) -> bool:
    """Raw Japanese has next to no spaces or bars after its own characters."""
    text = "".join(lines)
    return len(re.findall(r"[^\x00-\x7f][ |]", text)) > len(re.findall(r"[^\x00-\x7f]", text)) / 25


def advise(arguments: argparse.Namespace) -> None:
    from ..adaptation import advice, resources
    from ..formats.tree import visible

    nlp, path, is_raw = load_pipeline(arguments), arguments.sample, arguments.raw
    if is_raw is None and not is_treebank(path):
        is_raw = not _looks_segmented(list(islice(read_lines(path, arguments.encoding), 200)))
    if is_raw:
        result = advice.advise_on_text(nlp, read_lines(path, arguments.encoding))
    else:
        texts = resources.read_annotated(path, arguments.encoding)
        resources.check_word_standard(nlp, texts)
        result = advice.advise_on_sample(
            nlp, resources.check_tags(texts) if any(t.tags for t in texts) else texts
        )
    result = result._replace(unknown=result.unknown[: arguments.top])
    with open_output(None) as out:
        if arguments.json:
            out.write(json.dumps(result._asdict(), ensure_ascii=False, indent=2) + "\n")
            return
        # An unknown word that is cut into known ones goes unseen.
        basis = "an upper estimate from raw text" if result.is_estimate else "measured"
        out.write(
            f"Word coverage: {result.word_coverage:.2%} of {result.words:,} words ({basis})\n"
        )
        if result.pair_coverage is not None:
            out.write(f"Word-tag coverage: {result.pair_coverage:.2%}\n")
        out.write("Frequent unknown words:\n" if result.unknown else "No word is unknown.\n")
        out.writelines(f"{count:>7,}  {visible(word)}\n" for word, count in result.unknown)
        out.write(f"Annotate: {result.resource}\n{result.reason}\n")


def suggest(arguments: argparse.Namespace) -> None:
    from ..adaptation import suggestions
    from ..formats.conllu import write_conllu
    from ..formats.kytea import write_partial
    from ..formats.treebank import make_doc
    from ..formats.view import Record, View

    boundaries, arcs = arguments.output / "boundaries.txt", arguments.output / "arcs.conllu"
    for path in (boundaries, arcs):
        if path.exists():
            raise InputError(
                path, None, "exists, and may hold corrections; move it or choose another --output"
            )
    nlp = load_pipeline(arguments)
    rated = suggestions.rate_sentences(nlp, read_lines(arguments.text, arguments.encoding))
    if not rated:
        raise InputError(arguments.text, None, "holds no text")
    with open_output(str(boundaries)) as out, open_bytes(str(arcs)) as trees:
        marked = list(suggestions.suggest_boundaries(nlp, list(rated), arguments.boundaries))
        out.writelines(write_partial(text, cuts) for text, cuts in marked)
        sentences = list(suggestions.suggest_arcs(nlp, rated, arguments.arcs))
        for number, sentence in enumerate(sentences, 1):
            doc = make_doc(nlp.vocab, [sentence])
            trees.write(write_conllu([Record(str(number))], View.of_docs([doc], marked=True)))
    n_marks = sum(cuts.astype(bool).sum() for _, cuts in marked)
    n_heads = sum(head is not None for sentence in sentences for head in sentence.heads)
    note(f"{boundaries}: check {n_marks:,} marks, then use it with adapt --segmented")
    note(f"{arcs}: check {n_heads:,} heads, then use it with adapt --trees")
