"""How C passes an integer that is narrower than its register.

pyopt extends what it hands over, as the C type in the header asks: a `bool` and an integer marked `llvm.zeroext` with
zeros, and any other with its sign. It counts on the extension of what it receives only where a mark says so.
"""

from collections.abc import Mapping

from pyopt.backend.spelling import is_verbatim
from pyopt.ir import UNIT, Attribute, IntegerType, Type
from pyopt.passes.target import Target

SIGN_EXTENDED, ZERO_EXTENDED = "llvm.signext", "llvm.zeroext"


def handed_over(type: Type, attrs: Mapping[str, Attribute], target: Target) -> Mapping[str, Attribute]:
    """The attributes of an argument of a call, or of the result of a definition."""
    if not isinstance(type, IntegerType) or is_verbatim():
        return attrs
    if type.width == 32 and target.architecture == "riscv64":  # Even an unsigned one is extended with its top bit.
        return {**_unmarked(attrs), SIGN_EXTENDED: UNIT}
    if type.width not in (1, 8, 16) or SIGN_EXTENDED in attrs or ZERO_EXTENDED in attrs:
        return attrs
    return {**attrs, ZERO_EXTENDED if type.width == 1 else SIGN_EXTENDED: UNIT}


def received(type: Type, attrs: Mapping[str, Attribute], target: Target) -> Mapping[str, Attribute]:
    """The attributes of a parameter of a definition, or of the result of a declaration."""
    is_narrow = isinstance(type, IntegerType) and type.width < 32
    # Callers leave the upper bits unspecified on Windows, and on AArch64 unless it is Apple's.
    is_promised = "windows" not in target.triple and (target.architecture != "aarch64" or "apple" in target.triple)
    return attrs if (is_narrow and is_promised) or is_verbatim() else _unmarked(attrs)


def extension_marks(attrs: Mapping[str, Attribute]) -> dict[str, Attribute]:
    """Those of a function's parameter, which a call repeats."""
    return {} if is_verbatim() else {key: attr for key, attr in attrs.items() if key in (SIGN_EXTENDED, ZERO_EXTENDED)}


def _unmarked(attrs: Mapping[str, Attribute]) -> dict[str, Attribute]:
    return {key: attr for key, attr in attrs.items() if key not in (SIGN_EXTENDED, ZERO_EXTENDED)}
