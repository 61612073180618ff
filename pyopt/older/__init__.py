"""Reads IR that was written for earlier releases of MLIR, and gives today's ops.

Nothing here is loaded for a file that today's parser and verifier accept. See docs/older-syntax.md.
"""

from pyopt.older.catalog import CannotUpgrade
from pyopt.older.parser import OlderParser

__all__ = ["CannotUpgrade", "OlderParser"]
