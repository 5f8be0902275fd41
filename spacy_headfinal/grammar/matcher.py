"""Compiles rules to arrays and matches them against whole batches of bunsetsu."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from ..arrays import Array, filled, in_place
from ..kinds import PUNCTUATION
from ..names import levels
from ..trees.grouping import Groups
from .syntax import ATTRIBUTES, UNBOUNDED, Condition, Rule, WordPattern

_OPERATORS = ("any", "final", "not", "and", "or", "starts", "has", "ends", "last")
_ANY, _FINAL, _NOT, _AND, _OR, _STARTS, _HAS, _ENDS, _LAST = range(len(_OPERATORS))
_N_WORD_TESTS = len(_OPERATORS) - _STARTS
UNMATCHED = -1


class Matcher:
    """A word is matched once for each word type, a condition once for each bunsetsu."""

    def __init__(self, base_rules: Sequence[Rule], user_rules: Sequence[Rule] = ()) -> None:
        self.rules = rules = [*base_rules, *user_rules]
        self.n_base_rules = len(base_rules)
        self._patterns: dict[WordPattern, int] = {}
        self._nodes: dict[tuple[int, ...], int] = {(_ANY,): 0}
        self._seen: dict[int, int] = {}
        most_between = max((len(rule.between) for rule in rules), default=0)
        # For each rule: the nodes of its two ends, then node, least and most of each "between".
        self._table = np.zeros((len(rules), 1 + most_between, 3), np.int64)
        self._table[:, :, 2] = UNBOUNDED
        for row, rule in zip(self._table, rules):
            assert rule.dependent is not None and rule.head is not None
            row[0] = self._node(rule.dependent), self._node(rule.head), len(rule.between)
            for place, (condition, least, most) in enumerate(rule.between, 1):
                row[place] = self._node(condition), least, most
        self._program = np.array([value for node in self._nodes for value in (len(node), *node)])
        self.n_bytes = len(self._patterns) // 8 + 1
        self._index_patterns()
        self.licensing = np.flatnonzero([rule.licenses for rule in rules])
        self.forbidding = np.flatnonzero([rule.action == "forbid" for rule in rules])
        self.preferring = np.flatnonzero([rule.weight for rule in rules])

    def _node(self, condition: Condition) -> int:
        # By identity: classes that name other classes would otherwise be walked again and again.
        if id(condition) not in self._seen:
            operands = [self._node(operand) for operand in condition.operands]
            words = [self._patterns.setdefault(w, len(self._patterns)) for w in condition.words]
            node = (_OPERATORS.index(condition.operator), *operands, *words)
            self._seen[id(condition)] = self._nodes.setdefault(node, len(self._nodes))
        return self._seen[id(condition)]

    def _index_patterns(self) -> None:
        """For each attribute, the patterns that ignore it and those that each value satisfies."""
        self._ignoring = dict.fromkeys(ATTRIBUTES, (1 << len(self._patterns)) - 1)
        self._wanting: dict[str, dict[str, int]] = {attribute: {} for attribute in ATTRIBUTES}
        for pattern, number in self._patterns.items():
            for attribute, values in pattern:
                self._ignoring[attribute] &= ~(1 << number)
                wanting = self._wanting[attribute]
                for value in values:
                    wanting[value] = wanting.get(value, 0) | 1 << number
        self._named = {value for wanting in self._wanting.values() for value in wanting}
        self._match_unnamed = lru_cache(4096)(partial(self._match, "", "", ""))

    def match_word(self, text: str, lemma: str, norm: str, tag: str, form: str) -> bytes:
        """A bit for each word pattern, in `n_bytes` bytes."""
        named = self._named
        if text in named or lemma in named or norm in named:
            return self._match(text, lemma, norm, tag, form)
        return self._match_unnamed(tag, form)

    def _match(self, text: str, lemma: str, norm: str, tag: str, form: str) -> bytes:
        values = {"text": [text], "lemma": [lemma], "norm": [norm]}
        bits = -1
        for attribute, names in (values | {"tag": levels(tag), "form": levels(form)}).items():
            passing = self._ignoring[attribute]
            for name in names:
                passing |= self._wanting[attribute].get(name, 0)
            bits &= passing
        return bits.to_bytes(self.n_bytes, "little")

    def test_bunsetsu(self, word_bits: Array, kinds: Array, groups: Groups) -> Array:
        """Which conditions each bunsetsu passes, for `first_rules`."""
        bounds, _, arc_bounds, endings = groups
        passed = np.zeros((len(self._nodes), len(endings)), np.bool_)
        glances = np.zeros((_N_WORD_TESTS, self.n_bytes, len(endings)), np.uint8)
        places = np.empty((_N_WORD_TESTS, len(endings)), np.int64)
        _glance(glances, places, word_bits, kinds, bounds, endings)
        _test_bunsetsu(passed, self._program, glances, places, word_bits, bounds, arc_bounds)
        return passed

    def in_play(self, among: Array, passed: Array) -> Array:
        """Those of the rules numbered `among` that some bunsetsu could be the dependent of."""
        return among[passed[self._table[among, 0, 0]].any(axis=1)]

    def first_rules(self, among: Array, passed: Array, groups: Groups) -> Array:
        """For each arc, the first of the rules numbered `among` that matches it, or UNMATCHED."""
        matches = filled(groups.arc_bounds[-1], UNMATCHED)
        counts = np.empty(self._table.shape[1], np.int64)
        _first_rules(matches, counts, self._table, among, passed, groups.arc_bounds)
        return matches


@in_place
def _glance(
    glances: Array, places: Array, word_bits: Array, kinds: Array, bounds: Array, endings: Array
) -> None:
    """For each test of words: the word that it looks at in each bunsetsu, and that word's bits.

    The bits for "has" are those of all the words together.
    """
    for bunsetsu in range(len(endings)):
        start, end = bounds[bunsetsu], bounds[bunsetsu + 1]
        opening = start
        while opening < end - 1 and kinds[opening] & PUNCTUATION:
            opening += 1
        for test, word in enumerate((opening, start, endings[bunsetsu], end - 1)):
            places[test, bunsetsu] = word
            for seen in range(word, end if test == _HAS - _STARTS else word + 1):
                for byte in range(word_bits.shape[1]):
                    glances[test, byte, bunsetsu] |= word_bits[seen, byte]


@in_place
def _test_bunsetsu(
    passed: Array,
    program: Array,
    glances: Array,
    places: Array,
    word_bits: Array,
    bounds: Array,
    arc_bounds: Array,
) -> None:
    """Fill in `passed`, (nodes, bunsetsu). Operands come before their operators."""
    n_nodes, size = passed.shape
    cursor = 0
    for node in range(n_nodes):
        operator, first = program[cursor + 1], cursor + 2
        cursor += 1 + program[cursor]
        result = passed[node]
        if operator <= _FINAL:
            for bunsetsu in range(size):
                result[bunsetsu] = (
                    operator == _ANY or arc_bounds[bunsetsu] == arc_bounds[bunsetsu + 1]
                )
        elif operator <= _OR:
            # By De Morgan's laws, all three ask whether some operand has the value `wanted`.
            wanted = operator != _AND
            for place in range(first, cursor):
                operand = passed[program[place]]
                for bunsetsu in range(size):
                    result[bunsetsu] |= operand[bunsetsu] == wanted
            if operator != _OR:
                for bunsetsu in range(size):
                    result[bunsetsu] = not result[bunsetsu]
        else:
            length, test = cursor - first, operator - _STARTS
            anchor = length - 1 if operator >= _ENDS else 0
            pattern = program[first + anchor]
            glance, bit = glances[test, pattern >> 3], np.uint8(1 << (pattern & 7))
            for bunsetsu in range(size):
                result[bunsetsu] = glance[bunsetsu] & bit != 0
            for bunsetsu in range(size if length > 1 else 0):
                if not result[bunsetsu]:
                    continue
                word, latest = places[test, bunsetsu] - anchor, bounds[bunsetsu + 1] - length
                result[bunsetsu] = False
                while bounds[bunsetsu] <= word <= latest:
                    fits = True
                    for step in range(length):
                        pattern = program[first + step]
                        fits &= word_bits[word + step, pattern >> 3] >> (pattern & 7) & 1 == 1
                    result[bunsetsu] |= fits
                    word = word + 1 if operator == _HAS else latest + 1


@in_place
def _first_rules(
    matches: Array, counts: Array, table: Array, among: Array, passed: Array, arc_bounds: Array
) -> None:
    for place in range(len(among) - 1, -1, -1):
        rule = among[place]
        is_dependent, is_head = passed[table[rule, 0, 0]], passed[table[rule, 0, 1]]
        n_between = table[rule, 0, 2]
        for dependent in range(len(arc_bounds) - 1):
            if not is_dependent[dependent]:
                continue
            for test in range(1, n_between + 1):
                counts[test] = 0
            head = dependent
            for arc in range(arc_bounds[dependent], arc_bounds[dependent + 1]):
                head += 1
                fits, is_over = is_head[head], False
                for test in range(1, n_between + 1):
                    fits &= table[rule, test, 1] <= counts[test]
                    counts[test] += passed[table[rule, test, 0], head]
                    is_over |= counts[test] > table[rule, test, 2]
                if fits:
                    matches[arc] = rule
                if is_over:
                    break
