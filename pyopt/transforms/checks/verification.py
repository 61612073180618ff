"""`-generate-runtime-verification`: asserts, right before each op, what it takes for granted.

Unlike `-insert-runtime-checks`, it also checks each access to an element, and it uses `cf.assert` and MLIR's messages.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import OpTable
from pyopt.dialects import cf, linalg, memref, tensor
from pyopt.dialects.common.shaped.layouts import find_strides
from pyopt.dialects.common.shaped.sizes import Dim
from pyopt.dialects.memref.access import AtomicAccess, PlainAccess
from pyopt.ir import DYNAMIC, AffineExpr, Builder, MemRefType, Operation, ShapedType, Value
from pyopt.ir.affine import Const
from pyopt.ir.affine import Dim as Loop
from pyopt.passes.base import Option, Pass, UsageError
from pyopt.syntax.printer import print_each
from pyopt.transforms.checks.emission import Emitter
from pyopt.transforms.checks.linalg_ops import farthest_reaches, trip_counts
from pyopt.transforms.checks.quantities import Quantities, Unknown, is_always_defined, product, row_major_layout
from pyopt.transforms.checks.requirements import Comparison, Model, Needs, at_most, equal

VERIFICATIONS: OpTable[Model] = OpTable()
"""MLIR: RuntimeVerifiableOpInterface."""
verifies = VERIFICATIONS.register


class GenerateRuntimeVerification(Pass, name="generate-runtime-verification"):
    """Assert at run time that accesses, slices, casts and linalg ops stay within their operands."""

    verbose_level = Option(1, "0: a message has only the location; 1: also the op", least=0)

    def run(self, op: Operation) -> None:
        if self.verbose_level > 1:
            raise UsageError(f"option 'verbose-level' of pass '{self.name}' takes 0 or 1")
        known, found = Quantities(), []
        for each in op.walk()[1:]:
            # The body of an atomic update may have no effects.
            if (model := VERIFICATIONS.find(type(each))) and not each.enclosing(memref.GenericAtomicRMWOp):
                model(each, needs := Needs(each, known))
                found += [needs] if needs.requirements else []
        texts = print_each([needs.op for needs in found]) if self.verbose_level else {}
        for needs in found:
            builder = Builder(needs.op)
            emitter = Emitter(builder, known, lambda value: True)
            heading = ["ERROR: Runtime op verification failed", *filter(None, [texts.get(needs.op)])]
            for requirement in needs.requirements:
                lines = [*heading, f"^ {requirement.message}", f"Location: {needs.op.loc.resolve()}"]
                builder.insert(cf.AssertOp(emitter.holds(requirement), msg="\n".join(lines)))


def _inside(at: AffineExpr, size: AffineExpr) -> list[Comparison]:
    return [at_most(0, at), at_most(at, size - 1)]


def _access(shaped: Value, indices: Sequence[Value], needs: Needs) -> None:
    pairs = zip(map(needs.known.index, indices), needs.known.sizes(shaped))
    needs.require([bound for at, size in pairs for bound in _inside(at, size)], "out-of-bounds access")


@verifies(PlainAccess, AtomicAccess)
def memory_access(op: PlainAccess | AtomicAccess, needs: Needs) -> None:
    _access(op.memref, op.indices, needs)


@verifies(tensor.ExtractOp, tensor.InsertOp)
def element_access(op: tensor.ExtractOp | tensor.InsertOp, needs: Needs) -> None:
    _access(op.tensor if isinstance(op, tensor.ExtractOp) else op.dest, op.indices, needs)


@verifies(Dim)
def size_query(op: Dim, needs: Needs) -> None:
    needs.require(_inside(needs.known.index(op.index), needs.known.rank(op.source)), "index is out of bounds")


@verifies(memref.CastOp, tensor.CastOp)
def cast(op: memref.CastOp | tensor.CastOp, needs: Needs) -> None:
    type, known = op.result.type, needs.known
    if not isinstance(type, ShapedType):
        return
    needs.require([equal(known.rank(op.source), type.rank)], "rank mismatch")
    sizes = [known.size(op.source, dim) for dim in range(type.rank)]
    for dim, size in enumerate(type.shape):
        needs.require([equal(sizes[dim], size)] * (size != DYNAMIC), f"size mismatch of dim {dim}")
    if isinstance(type, MemRefType) and (static := find_strides(type)):
        wanted = row_major_layout(sizes) if type.layout is None else map(Const, (static.offset, *static.strides))
        for at, (actual, number) in enumerate(zip(known.layout(op.source, type.rank) or (), wanted)):
            if number is not Const(DYNAMIC):
                is_unused = [equal(size, 0) for size in sizes] + ([equal(sizes[at - 1], 1)] if at else [])
                message = f"stride mismatch of dim {at - 1}" if at else "offset mismatch"
                needs.require([equal(actual, number)], message, unless=is_unused)


@verifies(memref.CopyOp)
def copy(op: memref.CopyOp, needs: Needs) -> None:
    if all(isinstance(type, ShapedType) for type in op.operand_types):
        for dim, (size, other) in enumerate(zip(*map(needs.known.sizes, op.operands))):
            needs.require([equal(size, other)], f"size of {dim}-th source/target dim does not match")


@verifies(memref.SubViewOp, tensor.ExtractSliceOp)
def extraction(op: memref.SubViewOp | tensor.ExtractSliceOp, needs: Needs) -> None:
    offsets, sizes, strides = ([needs.known.index(item) for item in items] for items in op.box)
    what = op.name.partition(".")[2]
    for dim, (offset, size, stride, extent) in enumerate(zip(offsets, sizes, strides, needs.known.sizes(op.source))):
        message, is_empty = f"offset {dim} is out-of-bounds", equal(size, 0)
        needs.require([at_most(0, offset), at_most(offset, extent)], message)
        needs.require([at_most(offset, extent - 1)], message, unless=[is_empty])
        last = offset + (size - 1) * stride
        message = f"{what} runs out-of-bounds along dimension {dim}"
        needs.require([at_most(0, size), *_inside(last, extent)], message, unless=[is_empty])


@verifies(memref.ExpandShapeOp)
def expansion(op: memref.ExpandShapeOp, needs: Needs) -> None:
    sizes = list(map(needs.known.index, op.mixed_output_shape))
    for size, group in zip(needs.known.sizes(op.src), op.reassociation):
        message = "static result dims in reassoc group do not divide src dim evenly"
        needs.require([equal(size, product([sizes[dim] for dim in group]))], message)


@verifies(memref.AssumeAlignmentOp)
def alignment(op: memref.AssumeAlignmentOp, needs: Needs) -> None:
    def base_address(builder: Builder, buffer: Value) -> Value:
        return builder(memref.ExtractAlignedPointerAsIndexOp(buffer))

    base = needs.known.unknown((op.memref, "address"), Unknown((op.memref,), base_address))
    needs.require([equal(base % op.alignment, 0)], f"memref is not aligned to {op.alignment}")


@verifies(linalg.StructuredOp)
def structured(op: linalg.StructuredOp, needs: Needs) -> None:
    trips = trip_counts(op, needs)
    for at, (operand, map) in enumerate(zip(op.operands, op.indexing_maps)):
        for dim, subscript in enumerate(map.results if isinstance(operand.type, ShapedType) else ()):
            size, place = needs.known.size(operand, dim), f"dimension #{dim} of input/output operand #{at}"
            misfit = f"{place} is incompatible with inferred dimension size"
            if isinstance(subscript, Loop):
                needs.require([equal(size, trips[subscript.position])], misfit)
            elif is_always_defined(subscript):
                for reached, excuses in farthest_reaches(subscript, trips):
                    needs.require([at_most(0, reached)], f"unexpected negative result on {place}", unless=excuses)
                    needs.require([at_most(reached + 1, size)], misfit, unless=excuses)
