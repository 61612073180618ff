"""A dialect with its own functions, branches and parameters, and passes that use the analyses."""

from pyopt import *
from pyopt.dialects import arith


class Rounding(EnumAttr, name="vm.rounding"):
    cases = ("up", "down")


class Scaled(DialectType, name="vm.scaled"):
    scale: float
    rounding: str
    rule = '"<" real "," word ">"'

    def spell(self, nested):
        return f"!vm.scaled<{spell_float(self.scale)}, {self.rounding}>"


class Cost(DialectAttr, name="vm.cost"):
    cycles: int
    rule = '"<" integer ">"'

    def spell(self, nested):
        return f"#vm.cost<{self.cycles}>"


class QuantizeOp(Pure, name="vm.quantize"):
    value = Operand(exactly(f32))
    rounding = Property(Enum(Rounding, bare=True))
    bias = Property(F64_ATTR, default=0.0)
    cost = Property(Cost)
    result = Result(Scaled)
    format = "$rounding $value (`bias` $bias^)? `cost` $cost attr-dict `:` type($result)"


class UseOp(Op, name="vm.use"):
    value = Operand(Scaled)
    rounding = Property(Enum(Rounding))
    cost = Property(Cost)
    format = "$value qualified($rounding) qualified($cost) attr-dict `:` qualified(type($value))"


class ProgramOp(SymbolTable, Symbol, IsolatedFromAbove, name="vm.program"):
    body = Body()
    format = "$sym_name attr-dict-with-keyword $body"


class EndOp(Terminator, HasParent, name="vm.end"):
    parents = ("vm.program",)
    format = "attr-dict"


class RoutineOp(CallableLike, InliningHost, name="vm.routine"):
    body = AnyRegion()
    format = "$sym_name attr-dict-with-keyword $body"


class RetOp(ReturnLike, HasParent, name="vm.ret"):
    values = Operands(exactly(i32))
    parents = ("vm.routine",)
    format = "$values attr-dict"


class JsrOp(CallLike, name="vm.jsr"):
    callee = Property(FLAT_SYMBOL)
    arguments = Operands(exactly(i32))
    result = Result(exactly(i32))
    format = "$callee `(` $arguments `)` attr-dict"


class SkipOp(Branch, name="vm.skip_if_zero"):
    value = Operand(exactly(i32))
    zero_operands = Operands(exactly(i32))
    other_operands = Operands(exactly(i32))
    zero = Successor()
    other = Successor()
    format = "$value `,` $zero `(` $zero_operands `)` `,` $other `(` $other_operands `)` attr-dict"

    def verify(self):
        self.verify_edges()

    def feasible_edges(self, known):
        number = known(self.value)
        return (0, 1) if number is None else (int(number != 0),)


class DieOp(InfersIntRange, name="vm.die"):
    result = Result(exactly(i32))
    format = "attr-dict"

    def result_ranges(self, operands):
        return [range(1, 7)]


class Parity(DataFlowAnalysis):
    def unknown(self, value):
        return None

    def join(self, value, first, second):
        return first if first == second else None

    def transfer(self, op, operands):
        if op.results[0].constant_int is not None:
            return [op.result.constant_int % 2]
        if isinstance(op, arith.MulIOp) and 0 in operands:
            return [0]
        if isinstance(op, arith.AddIOp) and None not in operands:
            return [sum(operands) % 2]
        return None


class Describe(Pass, name="describe"):
    """Say what is known of the results of the ops that ask."""

    def run(self, op):
        parities, ranges = Parity().solve(op), IntegerRangeAnalysis().solve(op)
        for inner in op.walk():
            if "parity" in inner.attrs:
                if (parity := parities[inner.result]) is None:
                    self.warn(inner, "the parity is unknown")
                else:
                    self.remark(inner, ("even", "odd")[parity])
            if "range" in inner.attrs:
                self.remark(inner, f"from {ranges[inner.result][0]} to {ranges[inner.result][-1]}")
            if "bounds" in inner.attrs:
                self.remark(inner, str(ValueBounds().of(inner.result)))
