"""Two dialects whose types become none, one or several, and ops that describe their tiles and their memory."""

from pyopt import *
from pyopt.dialects import arith, memref, scf


class Length(DialectType, name="unit.length"):
    def spell(self, nested):
        return "!unit.length"

    def lowered(self):
        return i32


class Point(DialectType, name="geo.point"):
    def spell(self, nested):
        return "!geo.point"

    def lowered(self):
        return Length(), Length()


class Nothing(DialectType, name="geo.nothing"):
    def spell(self, nested):
        return "!geo.nothing"

    def lowered(self):
        return ()


LENGTH, POINT = exactly(Length()), exactly(Point())


class MetresOp(Pure, name="unit.metres"):
    number = Operand(exactly(i32))
    result = Result(LENGTH)
    format = "$number attr-dict"


class NumberOp(Pure, name="unit.number"):
    length = Operand(LENGTH)
    result = Result(exactly(i32))
    format = "$length attr-dict"


class PointOp(Pure, name="geo.point"):
    x = Operand(LENGTH)
    y = Operand(LENGTH)
    result = Result(POINT)
    format = "$x `,` $y attr-dict"


class FlipOp(Pure, Interpretable, name="geo.flip"):
    point = Operand(POINT)
    result = Result(POINT)
    format = "$point attr-dict"

    def interpret(self, evaluator, point):
        return point[::-1]


class XOp(Pure, name="geo.x"):
    point = Operand(POINT)
    result = Result(LENGTH)
    format = "$point attr-dict"


class NothingOp(Pure, name="geo.nothing"):
    result = Result(exactly(Nothing()))
    format = "attr-dict"


class StuckOp(Op, name="geo.stuck"):
    point = Operand(POINT)
    format = "$point attr-dict"


lowers(MetresOp, NumberOp)(lambda op, builder, value: value)
lowers(PointOp)(lambda op, builder, x, y: (x, y))
lowers(FlipOp)(lambda op, builder, point: point[::-1])
lowers(XOp)(lambda op, builder, point: point[0])
lowers(NothingOp)(lambda op, builder: ())


class ShiftOp(Pure, Tileable, Bufferizable, name="geo.shift"):
    """dest[i] = source[i] + by"""

    source = Operand(TENSOR)
    by = Operand(LENGTH)
    dest = Operand(TENSOR)
    result = Result(like="dest")
    format = "$source `by` $by `into` $dest attr-dict `:` type($source) `,` type($dest)"

    def reads_operand(self, at):
        return at == 0

    def writes_operand(self, at):
        return at == 2

    def shared_operand(self, result):
        return 2

    def bufferize(self, builder, source, by, dest):
        zero, one = arith.constant(builder, 0), arith.constant(builder, 1)
        loop = builder.insert(scf.ForOp.build(zero, builder(memref.DimOp(dest, zero)), one))
        with builder.at(loop.body):
            moved = builder(arith.AddIOp(builder(memref.LoadOp(source, loop.body.args)), builder(NumberOp(by))))
            builder.insert(memref.StoreOp(moved, dest, loop.body.args))
            builder.insert(scf.YieldOp())
        return dest


class RampOp(Pure, Bufferizable, HasValueBounds, name="geo.ramp"):
    """0, 1, 2, ... in a new buffer."""

    count = Operand(INDEX)
    result = Result(exactly(TensorType((DYNAMIC,), i32)))
    format = "$count attr-dict"

    def stated_size(self, value, dim):
        return self.count

    def bufferize(self, builder, count):
        buffer = builder(memref.AllocOp([count], type=MemRefType((DYNAMIC,), i32)))
        loop = builder.insert(scf.ForOp.build(arith.constant(builder, 0), count, arith.constant(builder, 1)))
        with builder.at(loop.body):
            builder.insert(
                memref.StoreOp(builder(arith.IndexCastOp(*loop.body.args, type=i32)), buffer, loop.body.args)
            )
            builder.insert(scf.YieldOp())
        return buffer
