"""Reads a rule file into rules whose conditions are trees of tuples. See docs/rules.md."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

from ..names import nearest

FORMAT_VERSION = 1
ATTRIBUTES = ("text", "lemma", "norm", "tag", "form")
ANCHORS = ("starts", "has", "ends", "last")
BUILT_IN_CLASSES = ("any", "final")
ACTIONS = ("allow", "forbid", "prefer")
DEFAULT_WEIGHT = 10.0
MAX_WEIGHT = 50.0
UNBOUNDED = 1 << 30
_MAX_NESTING = 50

# One word: for each attribute, the values that it may have.
type WordPattern = tuple[tuple[str, frozenset[str]], ...]


class Condition(NamedTuple):
    """A test of one bunsetsu: an anchor with word patterns, or an operator with conditions."""

    operator: str
    operands: tuple[Condition, ...] = ()
    words: tuple[WordPattern, ...] = ()


class Between(NamedTuple):
    """Bounds on how many bunsetsu between the dependent and the head pass a test."""

    condition: Condition
    least: int
    most: int


@dataclass
class Rule:
    action: str
    name: str
    source: str
    line: int
    dependent: Condition | None = None
    head: Condition | None = None
    between: list[Between] = field(default_factory=list)
    weight: float = 0.0  # what a preference adds to an arc's score

    @property
    def licenses(self) -> bool:
        return self.action == "allow" or self.weight > 0


class RuleFile(NamedTuple):
    classes: dict[str, Condition]
    rules: list[Rule]


class Language(NamedTuple):
    """What a rule file is checked against."""

    names: Mapping[str, Collection[str]]  # the valid values of attributes that have a closed set
    fold: Callable[[str], str]  # spells a word as the matcher will see it


class RuleError(ValueError):
    """A mistake in a rule file. The message names the file and the line."""


_TOKEN = re.compile(r'\s*(\[(?:"[^"]*"|[^\]"])*\]|[()]|[^\s()\[\]]+)')
_TEST = re.compile(r'(?:"[^"]*"|[^\s"])+')
_VALUE = re.compile(r'"([^"]+)"|([^|"]+)')
_CODE = re.compile(r'(?:\[(?:"[^"]*"|[^\]"])*\]|[^#])*')
_COUNT = re.compile(r"(?:(no)|(some)|at most (\d{1,6})|at least (\d{1,6}))\s+(.*)")
_WIDE_SYNTAX = str.maketrans("：［］＝｜＃（）", ":[]=|#()")
_FIELDS = ("from", "to", "between", "weight")


def parse_rules(
    text: str, source: str, language: Language, inherited: Mapping[str, Condition] | None = None
) -> RuleFile:
    """The file may use the `inherited` classes, or define its own under their names."""
    reader = _Reader(source, language, inherited or {})
    reader.read(text)
    return RuleFile(reader.classes, list(reader.rules.values()))


class _Reader:
    def __init__(self, source: str, language: Language, inherited: Mapping[str, Condition]) -> None:
        self.source = source
        self.language = language
        self.line = 1
        self.classes = {**inherited, **{name: Condition(name) for name in BUILT_IN_CLASSES}}
        self.own_classes = set(BUILT_IN_CLASSES)
        self.rules: dict[str, Rule] = {}
        self.rule: Rule | None = None
        self.tokens: list[str] = []

    def fail(self, cause: str) -> NoReturn:
        raise RuleError(f"{self.source}:{self.line}: {cause}")

    def check(self, what: str, name: str, valid: Collection[str]) -> None:
        if name not in valid:
            self.fail(f"unknown {what} '{name}'; did you mean '{nearest(name, valid)}'?")

    def read(self, text: str) -> None:
        for line, statement in self.statements(text):
            self.line = line
            opening, colon, body = statement.partition(":")
            keyword, *names = opening.split() or [":"]
            self.check("keyword", keyword, ("format", "class", *ACTIONS, *_FIELDS))
            if keyword == "format":
                self.check_version(" ".join([*names, body]).strip())
            elif not colon:
                self.fail(f"'{keyword}' needs a colon")
            elif keyword in _FIELDS:
                self.read_field(keyword, names, body)
            else:
                self.finish_rule()
                self.define(keyword, names, body)
        self.finish_rule()

    def statements(self, text: str) -> list[tuple[int, str]]:
        """Lines without comments. One that starts with `and` or `or` continues the last."""
        statements: list[tuple[int, str]] = []
        for number, line in enumerate(text.split("\n"), 1):
            # Japanese input methods make these hard to tell from their ASCII twins.
            code = _CODE.match(line.translate(_WIDE_SYNTAX))[0].strip()  # type: ignore[index]
            if statements and code.split()[:1] in (["and"], ["or"]):
                statements[-1] = statements[-1][0], f"{statements[-1][1]} {code}"
            elif code:
                statements.append((number, code))
        return statements

    def check_version(self, version: str) -> None:
        if version != str(FORMAT_VERSION):
            self.fail(f"rule format '{version}', but this release reads format {FORMAT_VERSION}")

    def define(self, keyword: str, names: list[str], body: str) -> None:
        if len(names) != 1 or not re.fullmatch(r"[\w-]+", names[0]):
            self.fail(f"expected '{keyword} NAME:', with a name of letters, digits and hyphens")
        name = names[0]
        if name in (self.own_classes if keyword == "class" else self.rules):
            self.fail(f"'{name}' is already defined")
        if keyword == "class":
            self.classes[name] = self.condition(body)
            self.own_classes.add(name)
        elif body.strip():
            self.fail("a rule's 'from:' and 'to:' each go on a line of their own")
        else:
            weight = DEFAULT_WEIGHT if keyword == "prefer" else 0.0
            self.rule = self.rules[name] = Rule(
                keyword, name, self.source, self.line, weight=weight
            )

    def read_field(self, keyword: str, names: list[str], body: str) -> None:
        if self.rule is None or names:
            self.fail(f"'{keyword}:' belongs on its own line under the name of a rule")
        if keyword == "between":
            self.rule.between.append(self.between(body.strip()))
            return
        if keyword == "weight":
            self.rule.weight = self.weight(body.strip(), self.rule)
            return
        side = "dependent" if keyword == "from" else "head"
        if getattr(self.rule, side) is not None:
            self.fail(f"a second '{keyword}:'; join the conditions with 'and' or 'or'")
        setattr(self.rule, side, self.condition(body))

    def weight(self, body: str, rule: Rule) -> float:
        if rule.action != "prefer":
            self.fail("only a 'prefer' rule has a weight")
        if not re.fullmatch(r"[+-]?[0-9]+(?:\.[0-9]+)?", body) or abs(float(body)) > MAX_WEIGHT:
            self.fail(f"a weight is a number from -{MAX_WEIGHT:g} to {MAX_WEIGHT:g}, not '{body}'")
        return float(body)

    def finish_rule(self) -> None:
        rule, self.rule = self.rule, None
        if rule is not None and (rule.dependent is None or rule.head is None):
            self.line = rule.line
            self.fail(f"rule '{rule.name}' needs both 'from:' and 'to:'")

    def between(self, body: str) -> Between:
        match = _COUNT.fullmatch(body)
        if match is None:
            self.fail("'between:' starts with 'no', 'some', 'at most N' or 'at least N'")
        none, some, most, least, rest = match.groups()
        upper = 0 if none else int(most or UNBOUNDED)
        return Between(self.condition(rest), 1 if some else int(least or 0), upper)

    def condition(self, body: str) -> Condition:
        if _TOKEN.sub("", body).strip():
            self.fail("a square bracket or a quotation mark is not closed")
        self.tokens = _TOKEN.findall(body)[::-1]
        condition = self.joined("or", 0)
        if self.tokens:
            self.fail(f"expected 'and' or 'or' before '{self.tokens[-1]}'")
        return condition

    def accept(self, token: str) -> bool:
        return bool(self.tokens and self.tokens[-1] == token and self.tokens.pop())

    def joined(self, operator: str, depth: int) -> Condition:
        operands: list[Condition] = []
        while not operands or self.accept(operator):
            operands.append(self.joined("and", depth) if operator == "or" else self.operand(depth))
        return operands[0] if len(operands) == 1 else Condition(operator, tuple(operands))

    def operand(self, depth: int) -> Condition:
        if not self.tokens:
            self.fail("a condition is missing")
        if depth > _MAX_NESTING:
            self.fail(f"conditions are nested more than {_MAX_NESTING} deep")
        token = self.tokens.pop()
        if token == "not":
            return Condition("not", (self.operand(depth + 1),))
        if token == "(":
            inner = self.joined("or", depth + 1)
            if not self.accept(")"):
                self.fail("a ')' is missing")
            return inner
        if token.startswith("["):
            self.fail(f"'{token}' needs one of {', '.join(ANCHORS)} before it")
        words = []
        while self.tokens and self.tokens[-1].startswith("["):
            words.append(self.word(self.tokens.pop()[1:-1]))
        if not words:
            self.check("class", token, self.classes)
            return self.classes[token]
        self.check("position", token, ANCHORS)
        return Condition(token, words=tuple(words))

    def word(self, inside: str) -> WordPattern:
        tests: dict[str, frozenset[str]] = {}
        for test in _TEST.findall(inside):
            attribute, equals, listed = test.partition("=")
            if not equals or '"' in attribute:
                attribute, listed = "text", test
            self.check("attribute", attribute, ATTRIBUTES)
            values = [quoted or bare for quoted, bare in _VALUE.findall(listed)]
            if not values:
                self.fail(f"'{attribute}' has no value")
            if attribute in tests:
                self.fail(f"'{attribute}' is tested twice; write a|b for either, [a][b] for both")
            if attribute in self.language.names:
                for value in values:
                    self.check(attribute, value, self.language.names[attribute])
            else:
                values = [self.language.fold(value) for value in values]
            tests[attribute] = frozenset(values)
        return tuple(sorted(tests.items()))
