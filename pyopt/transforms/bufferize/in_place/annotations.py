"""Writes what the analysis found on the ops, under the names that MLIR's tests look for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pyopt.analysis.control_flow import exits
from pyopt.dialects import func
from pyopt.ir import UNIT, ArrayAttr, DictAttr, IntegerAttr, Operation, StringAttr, Value, i64, is_tensor
from pyopt.syntax.naming import Names
from pyopt.transforms.bufferize.conventions import Convention
from pyopt.transforms.bufferize.in_place.analysis import OneShotAnalysis
from pyopt.transforms.bufferize.sharing import Use, tensor_uses


def _strings(texts: Iterable[str]) -> ArrayAttr:
    return ArrayAttr(tuple(map(StringAttr, texts)))


def annotate_operands(analysis: OneShotAnalysis) -> None:
    for op in filter(tensor_uses, analysis.graph.ops):
        decisions = (analysis.in_place.get(Use(op, at)) for at in range(len(op.operands)))
        op.attrs["__inplace_operands_attr__"] = _strings(str(decision).lower() for decision in decisions)


def annotate_alias_sets(analysis: OneShotAnalysis) -> None:
    names = Names(analysis.graph.root, generic=False).values

    def sets(values: Iterable[Value]) -> ArrayAttr:
        tensors = (value for value in values if is_tensor(value.type))
        return ArrayAttr(tuple(_strings(names[alias] for alias in analysis.sets[each].members) for each in tensors))

    for op in analysis.graph.ops:
        if (results := sets(op.results)).items:
            op.attrs["__opresult_alias_set_attr__"] = results
        regions = [[sets(block.args) for block in region.blocks] for region in op.regions]
        if any(block.items for blocks in regions for block in blocks):
            op.attrs["__bbarg_alias_set_attr__"] = ArrayAttr(tuple(ArrayAttr(tuple(blocks)) for blocks in regions))


def annotate_conflicts(analysis: OneShotAnalysis, conflict_ids: Iterator[int], refusal_ids: Iterator[int]) -> None:
    for (definition, write, read), number in zip(analysis.found, conflict_ids):
        write.op.attrs[f"C_{number}[CONFL-WRITE: {write.at}]"] = UNIT
        read.op.attrs[f"C_{number}[READ: {read.at}]"] = UNIT
        _mark(definition, f"C_{number}[DEF")
    for value, number in zip(analysis.refused_writes, refusal_ids):
        _mark(value, f"W_{number}[NOT-WRITABLE")


def _mark(value: Value, label: str) -> None:
    owner: Operation | None = value.op or (value.block.parent_op if value.block else None)
    if owner is not None:
        owner.attrs[f"{label}: {'result' if value.op else 'bbArg'} {value.index}]"] = UNIT


def annotate_function(function: func.FuncOp, convention: Convention) -> None:
    attrs = [function.argument_attrs(at) for at in range(len(function.argument_types))]
    for at, type in enumerate(function.argument_types):
        if is_tensor(type):
            words = ["read"] * (at not in convention.unread) + ["write"] * (at in convention.written)
            attrs[at]["bufferization.access"] = StringAttr("-".join(words) or "none")
    if any(attrs):
        function.arg_attrs = list(map(DictAttr.of, attrs))
    if convention.returned:
        end = exits(function)[0]
        arguments = (IntegerAttr(convention.returned.get(at, -1), i64) for at in range(len(end.operands)))
        end.attrs["__equivalent_func_args__"] = ArrayAttr(tuple(arguments))
