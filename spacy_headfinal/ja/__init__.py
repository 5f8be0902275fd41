"""Everything that is Japanese: characters, Sudachi, tag names, the grammar, the weights."""

from pathlib import Path

GRAMMAR = Path(__file__).with_name("grammar.rules")
WEIGHTS = Path(__file__).with_name("weights")
