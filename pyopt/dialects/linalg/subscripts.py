"""A short notation for the loops and maps of a named op."""

from pyopt.dialects.linalg.attributes import PARALLEL, REDUCTION
from pyopt.ir import AffineExpr, AffineMap
from pyopt.ir.affine import Dim
from pyopt.ir.interned import Interned
from pyopt.support.caching import remembered


class Subscripts(Interned):
    """A letter for each loop, and the operands' subscripts as `einsum` has them: `("mnk", "mk,kn->mn")`.

    Loops that the output leaves out are reductions. A capital is the position in a sliding window: where there is a
    loop `H`, an `h` in the first operand stands for `h * stride + H * dilation`.
    """

    loops: str
    operands: str

    @property
    def windows(self) -> list[str]:
        """The loops along which a window slides."""
        return [loop for loop in self.loops if loop.islower() and loop.upper() in self.loops]

    def iterators(self) -> tuple[str, ...]:
        return _iterators(self)

    def maps(self, strides: tuple[int, ...] = (), dilations: tuple[int, ...] = ()) -> tuple[AffineMap, ...]:
        """Strides and dilations are 1 unless given."""
        return _maps(self, strides, dilations)


@remembered
def _iterators(subscripts: Subscripts) -> tuple[str, ...]:
    output = subscripts.operands.partition("->")[2]
    return tuple(PARALLEL if loop in output else REDUCTION for loop in subscripts.loops)


@remembered
def _maps(subscripts: Subscripts, strides: tuple[int, ...], dilations: tuple[int, ...]) -> tuple[AffineMap, ...]:
    dims: dict[str, AffineExpr] = {loop: Dim(at) for at, loop in enumerate(subscripts.loops)}
    ones = (1,) * len(subscripts.windows)
    sliding = dims | {
        loop: dims[loop] * stride + dims[loop.upper()] * dilation
        for loop, stride, dilation in zip(subscripts.windows, strides or ones, dilations or ones)
    }
    return tuple(
        AffineMap(len(dims), 0, tuple((dims if at else sliding)[loop] for loop in operand))
        for at, operand in enumerate(subscripts.operands.replace("->", ",").split(","))
    )
