"""pyopt's own op for a check at run time."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import I1, INDEX, STRING_ATTR, Op, Operand, Operands, Property
from pyopt.ir import Effect

STOP = "stop"
"""The effect of a check. It keeps the op alive, and unlike that of `cf.assert` it orders no access to memory."""

PLACEHOLDER = "{}"
MOST_NUMBERS = 4


class CheckOp(Op, name="runtime.check"):
    """Ends the program unless its condition holds. Each `{}` in the message stands for one of the numbers."""

    condition = Operand(I1)
    numbers = Operands(INDEX)
    message = Property(STRING_ATTR)

    format = "$condition `,` $message (`(` $numbers^ `)`)? attr-dict"

    def effects(self) -> Sequence[Effect]:
        return [Effect(STOP, self.condition)]

    def verify_signature(self) -> None:
        if len(self.numbers) > MOST_NUMBERS or self.message.count(PLACEHOLDER) != len(self.numbers):
            raise self.error(f"expects at most {MOST_NUMBERS} numbers, and a '{PLACEHOLDER}' in the message for each")
