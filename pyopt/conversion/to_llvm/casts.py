"""Cancels the casts that conversions leave between them, and explains whatever is not yet LLVM."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from pyopt.define.registry import DIALECTS
from pyopt.dialects.builtin import ModuleOp, UnrealizedConversionCastOp
from pyopt.ir import Block, Error, Operation, is_tensor
from pyopt.ir.diagnostics import advise
from pyopt.passes.base import Pass


class ReconcileUnrealizedCasts(Pass, name="reconcile-unrealized-casts"):
    """Erase the `unrealized_conversion_cast`s that undo each other, and warn of ops that keep others alive."""

    def run(self, op: Operation) -> None:
        left = reconcile_casts(op)
        if self.settings.match_upstream:
            return
        culprits = {culprit.name: culprit for cast in reversed(left) if (culprit := _unconverted_beside(cast))}
        for culprit in reversed(culprits.values()):
            advise(f"a cast is left because '{culprit.name}' was not converted{_advice(culprit)}", culprit.loc)


def reconcile_casts(root: Operation) -> list[UnrealizedConversionCastOp]:
    """Gives the casts that are left."""
    casts = list(root.find(UnrealizedConversionCastOp))
    for cast in casts:
        source: Operation | None = cast
        seen = set()
        while isinstance(source, UnrealizedConversionCastOp) and source.operands and source not in seen:
            if source.operand_types == cast.result_types:
                for result, value in zip(cast.results, list(source.operands)):
                    result.replace_uses(value)
                break
            seen.add(source)
            earlier = source.operands[0].op
            source = earlier if earlier is not None and list(earlier.results) == source.operands else None
    pending = list(casts)
    while pending:
        cast = pending.pop()
        if cast.parent is not None and cast.is_unused:
            cast.erase()
            pending += [inner for value in cast.operands if (inner := value.producer(UnrealizedConversionCastOp))]
    return [cast for cast in casts if cast.parent is not None]


def _is_lowered(op: Operation) -> bool:
    return op.dialect == "llvm" or isinstance(op, ModuleOp)


def _unconverted_beside(cast: Operation) -> Operation | None:
    """The op on one side of a cast that has LLVM on its other side."""
    sources = [value.op or (value.block and _argument_owner(value.block)) for value in cast.operands]
    neighbours = [op for op in (*sources, *(user for result in cast.results for user in result.uses)) if op]
    if not any(op.dialect == "llvm" for op in neighbours):
        return None
    return next((op for op in neighbours if op.dialect not in ("llvm", "builtin")), None)


def _argument_owner(block: Block) -> Operation | None:
    return next(iter(block.uses), block.parent_op)


def _advice(op: Operation) -> str:
    has_tensors = any(is_tensor(value.type) for value in (*op.operands, *op.results))
    name = "one-shot-bufferize" if has_tensors else op.dialect in DIALECTS and DIALECTS[op.dialect].lowered_by
    return f"; -{name} is the pass for it" if name else ""


def is_openmp(op: Operation) -> bool:
    """Whether it is one of the ops that stay beside LLVM's until `-lower-openmp`."""
    return op.dialect == "omp" and op.is_registered


def require_lowered(
    root: Operation,
    refusals: Mapping[Operation, str] | None = None,
    ignoring: Callable[[Operation], bool] = _is_lowered,
) -> None:
    """Raises an error at the first op that LLVM cannot take. `refusals` has the reasons that conversions gave."""
    left = [op for op in root.walk() if not _is_lowered(op) and (op in (refusals or ()) or not ignoring(op))]
    if not left:
        return
    op = next((op for op in left if not isinstance(op, UnrealizedConversionCastOp)), left[0])
    if isinstance(op, UnrealizedConversionCastOp):
        before, after = (", ".join(map(str, types)) for types in (op.operand_types, op.result_types))
        raise Error(f"cannot lower this cast from '{before}' to '{after}': no other cast undoes it", op.loc)
    if refusals is None:
        raise op.error(f"was not converted to LLVM{_advice(op)}")
    reason = refusals.get(op) or ("it has no lowering" if op.is_registered else "its dialect is unknown")
    raise op.error(f"cannot be lowered to LLVM: {reason}")
