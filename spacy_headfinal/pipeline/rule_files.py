"""A grammar with a user's rules: the text of the files, which is what gets stored, and a matcher."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .. import ja
from ..files import read_lines
from ..grammar.matcher import Matcher
from ..grammar.syntax import Language, Rule, RuleError, parse_rules
from ..ja import characters, tags
from ..names import levels

GRAMMAR_FILE = "grammar.rules"
_JAPANESE = Language(
    {
        "tag": tags.TAG_LEVELS,
        "form": {level for form in tags.FORMS for level in levels(form)},
    },
    characters.fold_word,
)


class RuleText(NamedTuple):
    text: str
    source: str

    @classmethod
    def read(cls, path: str | Path) -> RuleText:
        return cls("".join(read_lines(path)), str(path))


class Grammar:
    def __init__(self, base: RuleText, additions: Sequence[RuleText] = ()) -> None:
        """Each of the `additions` may use the classes of the base."""
        self.base = base
        self.additions = tuple(
            {added.text: added for added in additions}.values()
        )  # each text once
        classes, self.base_rules = parse_rules(*base, _JAPANESE)
        self.user_rules = []
        for added in self.additions:
            if not (rules := parse_rules(*added, _JAPANESE, classes).rules):
                raise RuleError(f"{added.source}: holds no rule")
            self.user_rules += rules
        self.matcher = Matcher(self.base_rules, self.user_rules)

    @classmethod
    def from_paths(cls, grammar: str | None, rules: str | None = None) -> Grammar:
        """The built-in grammar if `grammar` is None."""
        return cls(RuleText.read(grammar or ja.GRAMMAR), [RuleText.read(rules)] if rules else [])

    def with_rule(self, rule: Rule) -> Grammar:
        """For trying a rule out: the copy matches with it, but would not store it."""
        grammar = Grammar(self.base, self.additions)
        grammar.matcher = Matcher(self.base_rules, [*self.user_rules, rule])
        return grammar

    def to_files(self) -> dict[str, bytes]:
        texts = (self.base, *self.additions)
        return {_file_name(number): added.text.encode() for number, added in enumerate(texts)}

    @classmethod
    def from_files(cls, files: dict[str, bytes]) -> Grammar:
        names = [name for name in map(_file_name, range(len(files))) if name in files]
        base, *additions = (RuleText(files[name].decode(), name) for name in names)
        return cls(base, additions)

    @classmethod
    def from_folder(cls, folder: Path) -> Grammar:
        return cls(RuleText.read(folder / GRAMMAR_FILE), [*map(RuleText.read, user_files(folder))])

    def __reduce__(self) -> tuple[type, tuple[RuleText, Sequence[RuleText]]]:
        return Grammar, (self.base, self.additions)


def _file_name(number: int) -> str:
    return f"user-{number:03}.rules" if number else GRAMMAR_FILE


def user_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("user-[0-9][0-9][0-9].rules"))
