"""What all structured ops share: a nest of loops, a map from the loops to each operand, and a scalar body."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import ClassVar

from pyopt.define import (
    INDEX,
    DependsOnParent,
    DestinationStyle,
    InliningHost,
    Int,
    KnowsResultSizes,
    Operands,
    Property,
    Pure,
    RecursiveEffects,
    Result,
    Terminator,
)
from pyopt.dialects.linalg.attributes import PARALLEL, REDUCTION
from pyopt.dialects.linalg.operands import container, element_of, is_buffer, shape_of, size_of
from pyopt.ir import (
    DYNAMIC,
    READ,
    WRITE,
    AffineMap,
    Block,
    Builder,
    Effect,
    Mixed,
    TensorType,
    Type,
    UnrankedType,
    Value,
    i64,
)
from pyopt.ir.affine import Dim
from pyopt.support.caching import remembered

Maps = tuple[AffineMap, ...]


class StructuredOp(DestinationStyle, KnowsResultSizes, RecursiveEffects, InliningHost):
    """For each point of its loops, runs its body on one element of each operand and updates the outputs' elements.

    The operands are the inputs and then the outputs. A subclass gives `inputs`, `outputs`, `body`, `indexing_maps`
    and `iterator_types`, as fields or as Python properties.

    MLIR: LinalgOp.
    """

    output_name: ClassVar[str] = "out"
    """What the printer calls the body's arguments for the outputs."""

    @property
    def inputs(self) -> Sequence[Value]:
        raise NotImplementedError

    @property
    def outputs(self) -> Sequence[Value]:
        raise NotImplementedError

    @property
    def body(self) -> Block:
        """Takes one element of each operand, and yields one for each output."""
        return self.regions[0].entry

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        """For each operand, which element each point of the loops uses."""
        raise NotImplementedError

    @property
    def iterator_types(self) -> Sequence[str]:
        """For each loop, `PARALLEL` or `REDUCTION`."""
        raise NotImplementedError

    def init_span(self) -> range:
        count = len(self.operands)
        return range(count - len(self.outputs), count)

    @property
    def has_buffer_semantics(self) -> bool:
        return any(map(is_buffer, self.operand_types))

    # Operands

    @property
    def input_maps(self) -> Sequence[AffineMap]:
        return self.indexing_maps[: len(self.inputs)]

    @property
    def output_maps(self) -> Sequence[AffineMap]:
        return self.indexing_maps[len(self.inputs) :]

    @property
    def operand_shapes(self) -> list[tuple[int, ...]]:
        return [shape_of(operand.type) for operand in self.operands]

    def reads(self, at: int) -> bool:
        """Whether the body uses the element of operand number `at`."""
        return bool(self.body.args[at].uses)

    @property
    def yielded(self) -> list[Value]:
        return self.body.terminator.operands

    @property
    def index_ops(self) -> list[IndexOp]:
        return [op for op in self.body if isinstance(op, IndexOp)]

    # Loops

    @property
    def num_loops(self) -> int:
        return len(self.iterator_types)

    @property
    def parallel_loops(self) -> list[int]:
        return [loop for loop, kind in enumerate(self.iterator_types) if kind == PARALLEL]

    @property
    def reduction_loops(self) -> list[int]:
        return [loop for loop, kind in enumerate(self.iterator_types) if kind == REDUCTION]

    @property
    def is_all_parallel(self) -> bool:
        return REDUCTION not in self.iterator_types

    @property
    def loop_sources(self) -> Sequence[tuple[int, int]]:
        """For each loop, the first operand that it indexes on its own, and in which dimension."""
        sources = loop_sources(tuple(self.indexing_maps))
        assert sources is not None
        return sources

    @property
    def static_loop_ranges(self) -> list[int]:
        """The trip count of each loop, or `DYNAMIC`, by `loop_sources`."""
        return [shape_of(self.operands[at].type)[dim] for at, dim in self.loop_sources]

    @property
    def known_loop_ranges(self) -> list[int]:
        """As `static_loop_ranges`, but from any operand that has a static size."""
        return known_ranges(self.indexing_maps, self.operand_types)

    def loop_ranges(self, builder: Builder) -> list[Mixed]:
        """The trip count of each loop. Loops start at 0 and step by 1."""
        sizes = {(at, dim): size_of(builder, self.operands[at], dim) for at, dim in sorted(self.loop_sources)}
        return [sizes[source] for source in self.loop_sources]

    def result_size(self, builder: Builder, result: int, dim: int) -> Mixed:
        output, loop = self.outputs[result], self.output_maps[result].dim_positions[dim]
        if loop is None or shape_of(output.type)[dim] != DYNAMIC:
            return size_of(builder, output, dim)
        at, source_dim = self.loop_sources[loop]
        return size_of(builder, self.operands[at], source_dim)

    # Hooks

    def effects(self) -> Sequence[Effect]:
        if self.results:
            return ()
        buffers = [(at, operand) for at, operand in enumerate(self.operands) if is_buffer(operand.type)]
        outputs = self.init_span()
        reads = [Effect(READ, buffer) for at, buffer in buffers if self.reads(at)]
        return reads + [Effect(WRITE, buffer) for at, buffer in buffers if at in outputs]

    def is_speculatable(self) -> bool:
        return self.has_tensor_semantics

    def argument_names(self, block: Block) -> Sequence[str]:
        return ["in"] * len(self.inputs) + [self.output_name] * len(self.outputs)

    def verify_form(self) -> None:
        """Checks what `indexing_maps` and `iterator_types` rely on, as far as `verify_signature` may."""

    def verify_signature(self) -> None:
        self.verify_form()
        fault = _fault(
            tuple(self.indexing_maps),
            self.num_loops,
            tuple(self.operand_types),
            len(self.outputs),
            tuple(self.result_types),
            tuple(self.body.arg_types),
        )
        if fault:
            raise self.error(fault)

    def verify(self) -> None:
        last = self.body.last
        if last is None:
            raise self.error("expects a non-empty block")
        if not isinstance(last, YieldOp):
            raise self.error(f"expects its body to end with 'linalg.yield', found '{last.name}'")


def tensor_types(outputs: Sequence[Value]) -> list[Type]:
    """The result types of an op with these outputs."""
    return [output.type for output in outputs if isinstance(output.type, TensorType)]


@remembered
def loop_sources(maps: Maps) -> tuple[tuple[int, int], ...] | None:
    """See `StructuredOp.loop_sources`. None if the operands do not tell some loop's trip count."""
    sources: dict[int | None, tuple[int, int]] = {}
    for at, map in enumerate(maps):
        for dim, loop in enumerate(map.dim_positions):
            sources.setdefault(loop, (at, dim))
    loops = range(maps[0].num_dims if maps else 0)
    return tuple(sources[loop] for loop in loops) if all(loop in sources for loop in loops) else None


def known_ranges(maps: Sequence[AffineMap], types: Sequence[Type]) -> list[int]:
    ranges = [DYNAMIC] * (maps[0].num_dims if maps else 0)
    for map, type in zip(maps, types):
        for loop, size in zip(map.dim_positions, shape_of(type)):
            if loop is not None and ranges[loop] == DYNAMIC:
                ranges[loop] = size
    return ranges


def shapes_fit(maps: Sequence[AffineMap], types: Sequence[Type]) -> bool:
    """Whether the verifier would accept operands of these shapes, given that their ranks are right."""
    return _distinct_shapes_fit(tuple(dict.fromkeys(zip(maps, types))))


@remembered
def _distinct_shapes_fit(operands: tuple[tuple[AffineMap, Type], ...]) -> bool:
    maps = tuple(map for map, _ in operands)
    return loop_sources(maps) is not None and not _bounds_fault(maps, [shape_of(type) for _, type in operands])


@cache  # Each verification of a model meets the same few signatures.
def _fault(
    maps: Maps, loops: int, types: tuple[Type, ...], outputs: int, results: tuple[Type, ...], args: tuple[Type, ...]
) -> str | None:
    return (
        _container_fault(types, outputs, results)
        or _map_fault(maps, loops, types)
        or _bounds_fault(maps, [shape_of(type) for type in types])
        or _argument_fault(types, args)
    )


def _container_fault(types: Sequence[Type], count: int, results: Sequence[Type]) -> str | None:
    outputs = types[len(types) - count :]
    if any(isinstance(type, UnrankedType) for type in types):
        return "expected its tensors and memrefs to be ranked"
    if not all(map(container, outputs)):
        return "expected each output to be a ranked tensor or a memref"
    if types and len({is_buffer(type) for type in types if container(type)}) != 1:
        return "expected to have pure tensor or buffer semantics"
    tensors = [type for type in outputs if isinstance(type, TensorType)]
    if len(tensors) != len(results):
        return (
            f"expected the number of tensor results ({len(results)}) to be equal to the number of output tensors "
            f"({len(tensors)})"
        )
    for output, result in zip(tensors, results):
        if output is not result:
            return f"expected type of output ('{output}') to match type of corresponding result ('{result}')"
    return None


def _map_fault(maps: Maps, loops: int, types: Sequence[Type]) -> str | None:
    if len(maps) != len(types):
        return (
            f"expected the number of indexing_map ({len(maps)}) to be equal to the number of input/output operands "
            f"({len(types)})"
        )
    for at, (map, type) in enumerate(zip(maps, types)):
        if map.num_symbols:
            return f"unexpected symbols in indexing_map #{at}"
        if map.num_dims != loops:
            return f"expected indexing_map #{at} to have {loops} dim(s) to match the number of loops"
        if (rank := len(shape_of(type))) != len(map.results):
            return f"expected operand #{at} rank ({rank}) to match the result rank of indexing_map ({len(map.results)})"
    if loop_sources(maps) is None or (loops and not maps):
        return "invalid indexing maps are non-invertible: each loop must index some dimension on its own"
    return None


def _bounds_fault(maps: Maps, shapes: Sequence[Sequence[int]]) -> str | None:
    """Compares each static size with the subscripts at the first and the last point of static loops."""
    ranges = [shapes[at][dim] for at, dim in loop_sources(maps) or ()]
    if DYNAMIC in ranges:
        return None
    first, last = [0] * len(ranges), [size - 1 for size in ranges]
    for at, (map, shape) in enumerate(zip(maps, shapes)):
        for dim, (expr, size) in enumerate(zip(map.results, shape)):
            if size in (0, DYNAMIC):
                continue
            start, end = expr.evaluate(first), expr.evaluate(last)
            if start is None or end is None:
                return f"expression #{dim} in {map.body} is undefined"
            if min(start, end) < 0:
                return f"unexpected result less than 0 at expression #{dim} in {map.body}"
            needed = max(start, end) + 1
            if needed > size or (needed < size and isinstance(expr, Dim)):
                bound = "" if isinstance(expr, Dim) else "greater than or equal to "
                return (
                    f"inferred input/output operand #{at} has shape's dimension #{dim} to be {bound}{needed}, "
                    f"but found {size}"
                )
    return None


def _argument_fault(types: Sequence[Type], args: Sequence[Type]) -> str | None:
    if len(args) != len(types):
        return "expected as many non-induction variable region arguments as the number of input/output operands"
    for at, (type, arg) in enumerate(zip(types, args)):
        if arg is not element_of(type):
            return (
                f"expected type of bb argument #{at} ('{arg}') to match element or self type of the corresponding "
                f"operand ('{element_of(type)}')"
            )
    return None


class YieldOp(Terminator, Pure, name="linalg.yield"):
    """Ends the body of a structured op with the new element of each output."""

    values = Operands()

    format = "($values^)? attr-dict (`:` type($values)^)?"

    def verify(self) -> None:
        parent = self.parent_op
        if not isinstance(parent, StructuredOp):
            raise self.error("expected parent op with LinalgOp interface")
        outputs = parent.outputs
        if len(self.operands) != len(outputs):
            raise self.error(
                f"expected number of yield values ({len(self.operands)}) to match the number of inits / outs operands "
                f"of the enclosing LinalgOp ({len(outputs)})"
            )
        for at, (value, output) in enumerate(zip(self.operands, outputs), 1):
            if value.type is not element_of(output.type):
                raise self.error(
                    f"type of yield operand {at} ('{value.type}') doesn't match the element type of the enclosing "
                    f"linalg.generic op ('{element_of(output.type)}')"
                )


class IndexOp(Pure, DependsOnParent, name="linalg.index"):
    """The position in one loop of the structured op around it."""

    dim = Property(Int(i64, minimum=0))
    result = Result(INDEX)

    format = "$dim attr-dict `:` type($result)"

    def verify(self) -> None:
        parent = self.parent_op
        if not isinstance(parent, StructuredOp):
            raise self.error("expected parent op with LinalgOp interface")
        if self.dim >= parent.num_loops:
            raise self.error(
                f"expected dim ({self.dim}) to be lower than the number of loops ({parent.num_loops}) of the "
                "enclosing LinalgOp"
            )
