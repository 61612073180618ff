"""The reference semantics: runs IR directly, without any lowering pass, and notices undefined behaviour."""

from pyopt.dialects.arith.scalar import UndefinedBehaviorError
from pyopt.interpreter.data import Array, Datum, Undefined
from pyopt.interpreter.machine import Limits, Machine, NotInterpretableError, ProgramError, interprets
from pyopt.interpreter.memory import MemRef

__all__ = [
    "Array",
    "Datum",
    "Limits",
    "Machine",
    "MemRef",
    "NotInterpretableError",
    "ProgramError",
    "Undefined",
    "UndefinedBehaviorError",
    "interprets",
]
