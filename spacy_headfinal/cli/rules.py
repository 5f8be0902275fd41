"""`headfinal explain`, `headfinal rules` and `headfinal stats`."""

import argparse
import json
from typing import TYPE_CHECKING

from ..files import STANDARD_INPUT, file_type, read_lines
from .common import (
    Commands,
    add_command,
    add_model_options,
    add_rules_option,
    add_treebank_options,
    is_treebank,
    load_pipeline,
    open_output,
    positive,
    read_usable,
)

if TYPE_CHECKING:
    from spacy.language import Language

    from ..formats.treebank import Sentence
    from ..pipeline.rule_files import Grammar


def add_commands(commands: Commands) -> None:
    about = "show each bunsetsu's candidate heads, their rules and their probabilities"
    parser = add_command(commands, "explain", about, explain)
    parser.add_argument("text", metavar="TEXT", help="the text itself, or - for standard input")
    parser.add_argument(
        "-f",
        "--format",
        choices=["text", "html", "json"],
        help="by default the ending of --output, else text",
    )
    parser.add_argument("-o", "--output", metavar="FILE")
    parser.add_argument(
        "--best", type=positive, default=1, metavar="K", help="also show the K best trees"
    )
    add_rules_option(parser)
    add_model_options(parser)

    steps = commands.add_parser("rules", help="measure rules").add_subparsers(
        required=True, metavar="STEP"
    )
    about = (
        "count the arcs that each rule fixes and breaks, or list the parses of a text that change"
    )
    parser = add_command(steps, "check", about, check)
    parser.add_argument("checked", metavar="RULES")
    add_treebank_options(parser, "GOLD_OR_TEXT")
    parser.add_argument(
        "--examples", type=positive, default=3, metavar="N", help="for each rule (3)"
    )
    add_model_options(parser)
    about = "measure how many gold arcs the grammar licenses"
    parser = add_command(steps, "coverage", about, coverage)
    add_treebank_options(parser, "GOLD")
    parser.add_argument("--grammar", metavar="FILE", help="by default, the built-in one")
    parser.add_argument("--json", action="store_true")

    about = "give the share of head-final arcs in a treebank of any language"
    parser = add_command(commands, "stats", about, stats)
    add_treebank_options(parser, "FILE")
    parser.add_argument("--json", action="store_true")


def explain(arguments: argparse.Namespace) -> None:
    from .. import explain

    text = (
        "".join(read_lines(STANDARD_INPUT)) if arguments.text == STANDARD_INPUT else arguments.text
    )
    result = explain(load_pipeline(arguments), text, best=arguments.best)
    writers = {"text": result.__str__, "html": result.to_page, "json": result.to_json}
    with open_output(arguments.output) as stream:
        stream.write(
            writers.get(arguments.format or file_type(arguments.output or ""), writers["text"])()
        )


def check(arguments: argparse.Namespace) -> None:

    from ..pipeline.explain import find_parser
    from ..pipeline.rule_files import Grammar, RuleText

    nlp = load_pipeline(arguments)
    own = find_parser(nlp)[1].grammar
    grammar = Grammar(own.base, (*own.additions, RuleText.read(arguments.checked)))
    first = arguments.treebank[0]
    if arguments.input_format or is_treebank(first):
        _check_on_gold(nlp, read_usable(arguments), grammar, arguments.examples)
    else:
        _check_on_text(nlp, grammar, arguments)


def _check_on_gold(
    nlp: Language, sentences: list[Sentence], grammar: Grammar, examples: int
) -> None:
    from ..evaluate import rules
    from ..formats.tree import visible
    from ..pipeline.rule_files import Grammar

    with open_output(None) as out:
        for name, measured in (
            ("built-in grammar", Grammar(grammar.base)),
            ("with the rules", grammar),
        ):
            out.write(f"{name}: {_describe(rules.coverage(nlp, sentences, measured).summary())}\n")
        for rule, effect in rules.effects(nlp, sentences, grammar):
            name = f"{rule.action} {rule.name} (line {rule.line})" if rule else "all rules together"
            out.write(f"\n{name}: {len(effect.fixed)} fixed, {len(effect.broken)} broken\n")
            for outcome, changes in effect._asdict().items() if rule else ():
                for sentence, *words in changes[:examples]:
                    dependent, before, after = map(visible, words)
                    out.write(f"  {outcome}: {dependent} -> {after} (was {before})\n")
                    out.write(
                        f"    {sentence.path}:{sentence.line}: {visible(''.join(sentence.words))}\n"
                    )


def _check_on_text(nlp: Language, grammar: Grammar, arguments: argparse.Namespace) -> None:
    from ..evaluate.rules import changed_sentences
    from ..formats.tree import visible
    from ..pipeline.explain import find_parser

    steered = load_pipeline(arguments)
    parser = find_parser(steered)[1]
    parser.adopt(parser.loaded.inventory, grammar)
    count = 0
    with open_output(None) as out:
        for path in arguments.treebank:
            lines = ((line, n) for n, line in enumerate(read_lines(path, arguments.encoding), 1))
            for number, sentence, changes in changed_sentences(nlp, steered, lines):
                count += 1
                out.write(f"{path}:{number}: {visible(sentence)}\n")
                for dependent, before, after in (map(visible, change) for change in changes):
                    out.write(f"  {dependent} -> {after} (was {before})\n")
        out.write(f"sentences changed: {count:,}\n")


def _describe(summary: dict[str, float]) -> str:
    return (
        "licenses {licensed}% of {arcs:,} gold arcs, with {candidates} candidates a bunsetsu; "
        "{in_window}% are in the three-candidate window"
    ).format(**summary)


def coverage(arguments: argparse.Namespace) -> None:
    import spacy

    from ..evaluate import rules
    from ..pipeline.rule_files import Grammar

    grammar = Grammar.from_paths(arguments.grammar)
    result = rules.coverage(spacy.blank("xx"), read_usable(arguments), grammar)
    by_rule = {rule.name: result.by_rule[rule.name] for rule in grammar.base_rules}
    with open_output(None) as out:
        if arguments.json:
            out.write(json.dumps({**result.summary(), "by_rule": by_rule}, indent=2) + "\n")
        else:
            out.write(
                f"The grammar {_describe(result.summary())}.\n\n"
                "Gold arcs by the first rule that licenses them:\n"
            )
            out.writelines(f"{count:>7,}  {name}\n" for name, count in by_rule.items())


def stats(arguments: argparse.Namespace) -> None:
    from ..evaluate.direction import head_final_ratios

    ratios = head_final_ratios(read_usable(arguments))
    if arguments.json:
        print(json.dumps({name: ratio and round(ratio, 4) for name, ratio in ratios.items()}))
    else:
        for name, ratio in ratios.items():
            print(f"{name:<9}{'-' if ratio is None else format(ratio, '.2f')}")
