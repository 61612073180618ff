"""The bodies of the functions that `-convert-math-to-funcs` calls. Their blocks are laid out as MLIR's are."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from pyopt.define.int_range import limits
from pyopt.dialects import arith, cf, func, scf
from pyopt.dialects.arith.index_math import compare
from pyopt.ir import Block, Builder, Operation, Region, Value, bit_width

Product = type[arith.MulIOp | arith.MulFOp]


class Routine(Builder):
    """Writes the blocks of a function from top to bottom."""

    def __init__(self, function: func.FuncOp) -> None:
        super().__init__(loc=function.loc)
        self.region: Region = function.regions[0]
        self.args = self.start(Block(function.argument_types))

    def start(self, block: Block) -> Sequence[Value]:
        self.move_to(self.region.insert(block))
        return block.args

    def give(self, value: Value) -> None:
        self.insert(func.ReturnOp([value]))

    def jump(self, block: Block, *values: Value) -> None:
        self.insert(cf.BranchOp.build(block, values))

    def fork(self, condition: Value, if_true: cf.Target, if_false: cf.Target) -> None:
        self.insert(cf.CondBranchOp.build(condition, if_true, if_false))

    @contextmanager
    def when(self, condition: Value, otherwise: cf.Target | None = None) -> Iterator[None]:
        """The body must end its last block. What follows goes to the block for a false condition."""
        taken, otherwise = Block(), otherwise or cf.Target(Block())
        self.fork(condition, cf.Target(taken), otherwise)
        self.start(taken)
        yield
        self.start(otherwise.block)

    def updated(self, value: Value, condition: Value, update: Operation) -> Value:
        """The result of `update` if the condition holds, and else `value`."""
        join = Block([value.type])
        with self.when(condition, cf.Target(join, [value])):
            self.jump(join, self(update))
        return join.args[0]

    def is_odd(self, number: Value, zero: Value, one: Value) -> Value:
        return compare(self, "ne", self(arith.AndIOp(number, one)), zero)

    def multiply_by_bit(self, loop: Block, product: Product, zero: Value, one: Value) -> tuple[Value, Value, Value]:
        """One trip of squaring. Gives the result so far, the rest of the exponent, and whether that is nothing."""
        result, base, exponent = loop.args
        result = self.updated(result, self.is_odd(exponent, zero, one), product(result, base))
        rest = self(arith.ShRUIOp(exponent, one)) if bit_width(one.type) > 1 else zero  # That shift would be poison.
        return result, rest, compare(self, "eq", rest, zero)

    def square_and_repeat(self, loop: Block, product: Product, result: Value, rest: Value) -> None:
        self.jump(loop, result, self(product(loop.args[1], loop.args[1])), rest)


def integer_power(code: Routine) -> None:
    base, exponent = code.args
    zero, one, minus_one = (arith.constant(code, number, base.type) for number in (0, 1, -1))
    with code.when(compare(code, "eq", exponent, zero)):
        code.give(one)
    loop = Block([base.type] * 3)
    with code.when(compare(code, "sle", exponent, zero), cf.Target(loop, [one, base, exponent])):
        _reciprocal_power(code, zero, one, minus_one)
    result, rest, is_done = code.multiply_by_bit(loop, arith.MulIOp, zero, one)
    with code.when(is_done):
        code.give(result)
    code.square_and_repeat(loop, arith.MulIOp, result, rest)


def _reciprocal_power(code: Routine, zero: Value, one: Value, minus_one: Value) -> None:
    """Only a base of 1 or -1 leaves no fraction, and 0 is a division by zero."""
    base, exponent = code.args
    with code.when(compare(code, "eq", base, zero)):
        code.give(code(arith.DivSIOp(one, zero)))
    with code.when(compare(code, "eq", base, one)):
        code.give(one)
    with code.when(compare(code, "eq", base, minus_one)):
        with code.when(code.is_odd(exponent, zero, one)):
            code.give(minus_one)
        code.give(one)
    code.give(zero)


def float_power(code: Routine) -> None:
    """The least exponent is taken as the greatest and one factor more, so that its size is a signed number."""
    base, exponent = code.args
    unit = arith.constant(code, 1.0, base.type)
    numbers = (0, 1, *limits(bit_width(exponent.type), signed=True))
    zero, one, least, greatest = (arith.constant(code, number, exponent.type) for number in numbers)
    with code.when(compare(code, "eq", exponent, zero)):
        code.give(unit)
    is_negative, is_least = compare(code, "sle", exponent, zero), compare(code, "eq", exponent, least)
    size = code(arith.SelectOp(is_negative, code(arith.SubIOp(zero, exponent)), exponent))
    loop, again, done = Block([base.type, base.type, exponent.type]), Block(), Block([base.type])
    code.jump(loop, unit, base, code(arith.SelectOp(is_least, greatest, size)))
    code.start(loop)
    result, rest, is_done = code.multiply_by_bit(loop, arith.MulFOp, zero, one)
    code.fork(is_done, cf.Target(done, [result]), cf.Target(again))
    code.start(again)
    code.square_and_repeat(loop, arith.MulFOp, result, rest)
    (power,) = code.start(done)
    power = code.updated(power, is_least, arith.MulFOp(power, base))
    code.give(code.updated(power, is_negative, arith.DivFOp(unit, power)))


def leading_zeros(code: Routine) -> None:
    (number,) = code.args
    width, zero = (arith.constant(code, each, number.type) for each in (bit_width(number.type), 0))
    (count,) = _either(code, compare(code, "eq", number, zero), [width], lambda: [_shifts_to_sign(code, number)])
    code.give(count)


def _shifts_to_sign(code: Builder, number: Value) -> Value:
    """How far to shift a number that is not zero until it is negative."""
    step, one = arith.constant(code, 1), arith.constant(code, 1, number.type)
    end, zero = arith.constant(code, bit_width(number.type)), arith.constant(code, 0, number.type)
    loop = code.insert(scf.ForOp.build(step, end, step, [number, zero]))
    rest, count = loop.iter_args

    def shift() -> Sequence[Value]:
        more = code(arith.AddIOp(count, one))
        return code(arith.ShLIOp(rest, one)), more

    with code.at(loop.body):
        code.insert(scf.YieldOp(_either(code, compare(code, "slt", rest, zero), [rest, count], shift)))
    return loop.results[1]


def _either(
    code: Builder, condition: Value, if_true: Sequence[Value], otherwise: Callable[[], Sequence[Value]]
) -> Sequence[Value]:
    choice = code.insert(scf.IfOp.build(condition, [value.type for value in if_true]))
    with code.at(choice.then_block):
        code.insert(scf.YieldOp(if_true))
    with code.at(choice.else_block):
        code.insert(scf.YieldOp(otherwise()))
    return choice.results
