"""MLIR's binary format, in versions 0 to 6. Text never loads this package.

A file is a list of sections. One holds the ops, which refer by number to the tables in the others: strings, names of
ops, attributes and types, properties, and resources.
"""

from pyopt.bytecode.container import Container
from pyopt.bytecode.decoder import Decoder, Entry
from pyopt.bytecode.reader import Reader
from pyopt.bytecode.writer import bytecode_chunks

__all__ = ["Container", "Decoder", "Entry", "Reader", "bytecode_chunks"]
