"""IDS notation, the dictionary graph, and the verdict on two models' readings of a glyph."""

from crosscheck.dictionary import Dictionary
from crosscheck.notation import IdsError, parse
from crosscheck.rows import DictionaryError

__all__ = ["Dictionary", "DictionaryError", "IdsError", "parse"]
