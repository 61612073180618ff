"""The dialects, a package each. One is imported when text or code first names it."""

from pyopt.define.registry import DEFAULT_CONSTANTS, DIALECTS, Dialect

_NAMES = (
    "builtin", "ub", "arith", "math", "index", "func", "cf", "affine", "memref", "tensor", "scf",
    "bufferization", "vector", "linalg", "llvm", "transform",
)  # fmt: skip
_OWN_CONSTANTS = ("arith", "index", "func", "llvm")

DIALECTS.update(
    {name: Dialect(name, f"{__name__}.{name}", name if name in _OWN_CONSTANTS else None) for name in _NAMES}
)
DIALECTS.update(
    {name: Dialect(name, f"{__name__}.{name}", is_partial=True) for name in ("complex", "ml_program", "runtime")}
)
DIALECTS["bufferization"] = DIALECTS["bufferization"]._replace(annotations=f"{__name__}.bufferization.annotations")
DEFAULT_CONSTANTS.append("arith")
