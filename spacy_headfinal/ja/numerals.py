"""Joins the pieces of a numeral, which the dictionary holds one by one, and writes it in figures.

Sudachi has a plugin for this, but it decodes every word of a text, which slows the analysis by a
third, and it drops the reading of a numeral such as 三.
"""

import re
from fractions import Fraction

import numpy as np

from ..arrays import Array, in_place

_KANJI_DIGITS = "〇一二三四五六七八九"
_UNITS = {"兆": 10**12, "億": 10**8, "万": 10**4, "千": 1000, "百": 100, "十": 10}
_PIECE = f"[0-9{_KANJI_DIGITS}{''.join(_UNITS)}]"
_TO_FIGURES = str.maketrans(_KANJI_DIGITS, "0123456789")
_GROUPED = re.compile(r"(?<![0-9,.])[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9,])")
_LONGEST = 100
_LENGTH, _STARTS_RUN, _CONTINUES_RUN = range(3)

NUMERAL = re.compile(rf"{_PIECE}++(?:[.,]{_PIECE}++)*")


def in_figures(numeral: str) -> str:
    """As Sudachi normalises it: 一万二千 is 12000. One that names no number stays as it is."""
    plain = numeral.translate(_TO_FIGURES)
    if plain.isdigit():
        return plain
    if len(plain) > _LONGEST:
        return numeral
    try:
        value = _value(_GROUPED.sub(lambda digits: digits[0].replace(",", ""), plain))
    except ValueError:
        return numeral
    return f"{value:.{len(plain)}f}".rstrip("0").rstrip(".")


def _value(numeral: str) -> Fraction:
    unit = next((unit for unit in _UNITS if unit in numeral), None)
    if unit is None:
        if numeral != numeral.strip("."):
            raise ValueError(numeral)
        return Fraction(numeral)
    before, after = numeral.split(unit)  # which refuses a unit that comes twice
    size = _UNITS[unit]
    times = _value(before) if before or size > 1000 else Fraction(1)
    if (rest := _value(after or "0")) >= size:
        raise ValueError(numeral)
    return times * size + rest


def merge_runs(morphemes: Array, pieces: Array, text_bounds: Array) -> tuple[Array, Array]:
    """The morphemes with only the first of each run of numerals, and the runs. It works in place.

    A morpheme's row of `pieces` has its length, and whether it can start and continue a run.
    The runs come in three rows: their places among the morphemes, and their starts and ends.
    """
    runs = np.empty((3, len(morphemes) // 2), np.int64)
    size, count = _merge_runs(morphemes, runs, pieces, text_bounds)
    return morphemes[:size], runs[:, :count]


@in_place
def _merge_runs(
    morphemes: Array, runs: Array, pieces: Array, text_bounds: Array
) -> tuple[int, int]:
    size = count = text = start = end = 0
    for morpheme in morphemes:
        while text_bounds[text] < end:
            text += 1
        follows_numeral = end < text_bounds[text] and pieces[morphemes[size - 1], _STARTS_RUN]
        if follows_numeral and pieces[morpheme, _CONTINUES_RUN]:
            count += count == 0 or runs[0, count - 1] != size - 1
            runs[0, count - 1], runs[1, count - 1] = size - 1, start
            runs[2, count - 1] = end + pieces[morpheme, _LENGTH]
        else:
            morphemes[size], size, start = morpheme, size + 1, end
        end += pieces[morpheme, _LENGTH]
    return size, count
