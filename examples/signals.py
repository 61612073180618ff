"""A dialect for sampled signals. It says what its ops are, and pyopt's own passes do the rest."""

from pyopt import (
    F32_ATTR,
    FLAT_SYMBOL,
    INDEX,
    TENSOR,
    Body,
    Bufferizable,
    CallLike,
    Commutative,
    ConstantLike,
    DialectType,
    FloatAttr,
    HasParent,
    InliningHost,
    Interpretable,
    LoopLike,
    Operand,
    Operands,
    Property,
    Pure,
    RecursiveEffects,
    RepeatsBody,
    Result,
    Results,
    Terminator,
    exactly,
    f32,
    folds,
    lowers,
)
from pyopt.dialects import arith, func, memref, scf


class Gain(DialectType, name="sig.gain"):
    """How many times louder."""

    def spell(self, nested):
        return "!sig.gain"

    def lowered(self):
        return f32


GAIN = exactly(Gain())
SIGNAL = TENSOR.of(exactly(f32))


# Scalars. A constant and a fold are all that -sccp needs.


class GainOp(ConstantLike, name="sig.gain"):
    """A gain that is known."""

    value = Property(F32_ATTR)
    result = Result(GAIN)
    format = "$value attr-dict"


class ChainOp(Pure, Commutative, name="sig.chain"):
    """One gain after another."""

    lhs = Operand(GAIN)
    rhs = Operand(GAIN)
    result = Result(GAIN)
    format = "$lhs `,` $rhs attr-dict"


class AmplifyOp(Pure, name="sig.amplify"):
    """One sample, made louder."""

    sample = Operand(exactly(f32))
    gain = Operand(GAIN)
    result = Result(like="sample")
    format = "$sample `by` $gain attr-dict"


@folds(ChainOp)
def chain_constants(op):
    if op.lhs.constant and op.rhs.constant:
        return FloatAttr.of(op.lhs.constant.number * op.rhs.constant.number, f32)
    return op.lhs if op.rhs.constant is FloatAttr.of(1, f32) else None


@lowers(GainOp)
def lower_gain(op, builder):
    return arith.constant(builder, op.value, f32)


@lowers(ChainOp, AmplifyOp)
def lower_product(op, builder, lhs, rhs):
    return builder(arith.MulFOp(lhs, rhs))


# Control. The interfaces say how values move, which is what -sccp, -inline, code motion and bufferization ask.


class RepeatOp(RepeatsBody, LoopLike, InliningHost, RecursiveEffects, Interpretable, name="sig.repeat"):
    """Feeds what its body yields back into it, `count` times."""

    count = Operand(INDEX)
    inits = Operands()
    outputs = Results(like="inits")
    body = Body()
    format = "$count (`from` $inits^ `:` type($inits))? attr-dict-with-keyword $body"

    def verify_regions(self):
        carried = [value.type for value in self.inits]
        if not isinstance(end := self.body.terminator, YieldOp):
            raise self.error("must end with sig.yield")
        if any([value.type for value in values] != carried for values in (self.body.args, end.values)):
            raise self.error("must take and yield the types that it starts from")

    def interpret(self, evaluator, count, *values):
        for _ in range(count):
            values = evaluator.run(self.body, *values)
        return values[0] if len(values) == 1 else values


class YieldOp(Terminator, HasParent, Pure, name="sig.yield"):
    """Ends one round of `sig.repeat`."""

    values = Operands()
    parents = ("sig.repeat",)
    format = "attr-dict ($values^ `:` type($values))?"


class ApplyOp(CallLike, name="sig.apply"):
    """Calls a filter, which is any function."""

    callee = Property(FLAT_SYMBOL)
    arguments = Operands()
    outputs = Results()
    format = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)"


@lowers(RepeatOp)
def lower_repeat(op, builder, count, *inits):
    loop = builder.insert(scf.ForOp.build(arith.constant(builder, 0), count, arith.constant(builder, 1), op.inits))
    with builder.at(loop.body):
        builder.insert(scf.YieldOp(builder.clone_body(op.body, loop.body.args[1:])))
    return loop.results


@lowers(ApplyOp)
def lower_apply(op, builder, *arguments):
    types = [result.type for result in op.outputs]
    return builder.insert(func.CallOp(op.arguments, callee=op.callee, types=types)).results


# Tensors. The op says where its result lies, so bufferization copies only where a write would show through.


class WindowOp(Pure, Bufferizable, Interpretable, name="sig.window"):
    """The samples from `start` on, as many as the result has. They must all be there."""

    signal = Operand(SIGNAL)
    start = Operand(INDEX)
    result = Result(SIGNAL)
    format = "$signal `[` $start `]` attr-dict `:` type($signal) `to` type($result)"

    def verify(self):
        if self.signal.type.rank != 1 or self.result.type.rank != 1 or self.result.type.shape[0] < 0:
            raise self.error("takes a known number of samples from a tensor of rank 1")

    def shared_operand(self, result):
        return 0

    def bufferize(self, builder, signal, start):
        return builder(memref.SubViewOp.build(signal, [start], self.result.type.shape, [1]))

    def interpret(self, evaluator, signal, start):
        return signal[start : start + self.result.type.shape[0]]
