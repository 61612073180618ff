"""One thing that an op does to memory. `effects.py` gathers those of an op and its regions."""

from typing import NamedTuple

from pyopt.ir.values import Value

READ, WRITE, ALLOCATE, FREE = "read", "write", "allocate", "free"


class Effect(NamedTuple):
    """Something an op does to memory: to that of `value`, or to any if that is None.

    MLIR: MemoryEffects::EffectInstance.
    """

    kind: str
    value: Value | None = None
