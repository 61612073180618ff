"""Text to IR and back."""

from pyopt.syntax.directives import read_mixed, spell_mixed
from pyopt.syntax.format_elements import Directive
from pyopt.syntax.lexer import Node, Token
from pyopt.syntax.machine import reads
from pyopt.syntax.parser import Argument, Parser
from pyopt.syntax.printer import Printer

__all__ = ["Argument", "Directive", "Node", "Parser", "Printer", "Token", "read_mixed", "reads", "spell_mixed"]
