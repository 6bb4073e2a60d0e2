"""IDS notation, the dictionary graph, and the verdict on two models' readings of a glyph."""

from crosscheck.dictionary import Dictionary
from crosscheck.notation import IdsError
from crosscheck.rows import DictionaryError
from crosscheck.typed import parse_typed as parse

__all__ = ["Dictionary", "DictionaryError", "IdsError", "parse"]
