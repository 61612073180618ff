"""Carries what is known of shapes forward through tosa's ops."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import CallableLike
from pyopt.dialects import tensor, tosa
from pyopt.dialects.tosa.base import may_be_equal
from pyopt.ir import DYNAMIC, Block, Builder, Error, Operation, Type, Value
from pyopt.passes import Option, Pass

_TAKE_ANY_SHAPE = tosa.TosaOp, tensor.DimOp, tensor.ExtractOp, tensor.RankOp


class _Inference:
    """Changes types in place, and remembers the old ones. A trial run through a loop's body is taken back."""

    def __init__(self, mixed_sizes: bool, outer: _Inference | None = None) -> None:
        self.mixed_sizes, self.is_trial = mixed_sizes, outer is not None
        self.settled: dict[tuple[object, ...], list[tosa.Shape | None]] = outer.settled if outer else {}
        self.old_types: dict[Value, Type] = {}
        self.casts: set[Operation] = set()

    def refine(self, values: Sequence[Value], shapes: Sequence[tosa.Shape | None]) -> None:
        for value, shape in zip(values, shapes):
            if (type := tosa.refined(value.type, shape)) is not value.type:
                self.old_types.setdefault(value, value.type)
                value.type = type

    def visit_block(self, block: Block) -> None:
        for op in block:
            if isinstance(op, tosa.TosaOp):
                try:
                    self.visit(op)
                except Error:
                    if not self.is_trial:  # A later trip may have shapes that do fit, and the loop may have no first.
                        raise

    def visit(self, op: tosa.TosaOp) -> None:
        """Sizes that have become known may contradict each other, which is an error in the program."""
        if op.regions:
            shapes = self.carried_shapes(op) if isinstance(op, tosa.WhileOp) else _shapes(op.operands[1:])
            for region in op.regions:
                self.refine(region.entry.args, shapes)
                self.visit_block(region.entry)
            if isinstance(op, tosa.WhileOp) and not self.is_trial:
                self.widen_inputs(op)
            op.check_regions()
        elif not self.old_types.keys().isdisjoint(op.operands):
            op.check()
        if self.mixed_sizes or not _mixes_sizes(op):
            self.refine(op.results, op.infer_shapes() or ())
        if not self.old_types.keys().isdisjoint(op.results):
            op.check()

    def carried_shapes(self, loop: tosa.WhileOp) -> list[tosa.Shape | None]:
        """Those that hold on every trip. They are kept, or the time would double with each level of nesting."""
        key = loop, *(value.type for value in (*loop.operands, *loop.regions[1].captures()))
        shapes = _shapes(loop.operands)
        while key not in self.settled:
            trial = _Inference(self.mixed_sizes, outer=self)
            trial.refine(loop.body_graph.args, shapes)
            trial.visit_block(loop.body_graph)
            wider = list(map(tosa.common_shape, shapes, _shapes(loop.body_graph.terminator.operands)))
            for value, type in trial.old_types.items():
                value.type = type
            if wider == shapes:
                self.settled[key] = shapes
            shapes = wider
        return self.settled[key]

    def widen_inputs(self, loop: tosa.WhileOp) -> None:
        """The verifier wants what the body yields to fit the inputs, so one whose shape changes gets a cast."""
        for at, (first, later) in enumerate(zip(loop.operands, loop.body_graph.terminator.operands)):
            if not may_be_equal(tosa.shape_of(first), tosa.shape_of(later)):
                cast = Builder(loop).insert(tensor.CastOp(first, type=loop.body_graph.args[at].type))
                self.casts.add(cast)
                loop.set_operand(at, cast.result)

    def cast_for_other_dialects(self) -> None:
        for value, type in self.old_types.items():
            if others := {user for user in value.uses if not isinstance(user, _TAKE_ANY_SHAPE)} - self.casts:
                builder = Builder(loc=value.loc)
                builder.move_after_definition(value)
                value.replace_uses(builder(tensor.CastOp(value, type=type)), others.__contains__)


def _shapes(values: Sequence[Value]) -> list[tosa.Shape | None]:
    return list(map(tosa.shape_of, values))


def _mixes_sizes(op: tosa.TosaOp) -> bool:
    """Whether it broadcasts a dynamic size with a static one above 1, which MLIR infers nothing from."""
    shapes = filter(None, _shapes(op.inputs)) if isinstance(op, tosa.ElementwiseOp) else ()
    return any(DYNAMIC in sizes and max(sizes) > 1 for sizes in zip(*shapes))


class InferShapes(Pass, name="tosa-infer-shapes"):
    """Give the results of tosa's ops the ranks and sizes that follow from their operands."""

    mixed_sizes = Option(False, "Also infer through a broadcast of a dynamic size with a static one, unlike MLIR")

    def run(self, op: Operation) -> None:
        for function in op.find(CallableLike):
            inference = _Inference(self.mixed_sizes)
            for block in function.regions[0].blocks:
                inference.visit_block(block)
            inference.cast_for_other_dialects()
