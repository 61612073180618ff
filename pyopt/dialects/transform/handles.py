"""Ops that find payload, check it, or rearrange handles. None changes what a program computes."""

from __future__ import annotations

from pyopt.define import (
    ANY_ATTR,
    BOOL_ATTR,
    DENSE_I64,
    DICT_ATTR,
    I64_ATTR,
    STRING_ATTR,
    TYPE_ATTR,
    ArrayOf,
    Flag,
    Int,
    IntEnum,
    Operand,
    Operands,
    OptionalOperand,
    OptionalProperty,
    Property,
    Result,
    Results,
)
from pyopt.dialects.transform.base import SIGNATURE, Matching, TransformOp, verify_positions
from pyopt.dialects.transform.types import HANDLE, OPS, PARAMS, VALUES
from pyopt.ir import Type, i32, i64


class MatchOp(Matching, name="transform.structured.match"):
    """The ops inside `target`, children first, that pass all the given filters."""

    target = Operand(OPS)
    ops = OptionalProperty(ArrayOf(STRING_ATTR))
    interface = OptionalProperty(IntEnum(["LinalgOp", "TilingInterface", "LoopLikeInterface"], i32))
    op_attrs = OptionalProperty(DICT_ATTR)
    filter_result_type = OptionalProperty(TYPE_ATTR)
    filter_operand_types = OptionalProperty(ArrayOf(TYPE_ATTR))
    result = Result(OPS)

    format = (
        "(`ops` `{` $ops^ `}`)? (`interface` `{` $interface^ `}`)? (`attributes` $op_attrs^)? "
        "(`filter_result_type` `=` $filter_result_type^)? (`filter_operand_types` `=` $filter_operand_types^)? "
        f"`in` $target {SIGNATURE}"
    )


class Navigation(Matching):
    target = Operand(OPS)
    result = Result(OPS)

    format = f"$target {SIGNATURE}"


class GetParentOp(Navigation, name="transform.get_parent_op"):
    """The closest op around each target that meets the conditions."""

    isolated_from_above = Flag()
    allow_empty_results = Flag()
    op_name = OptionalProperty(STRING_ATTR)
    deduplicate = Flag()
    nth_parent = Property(Int(i64, minimum=1), default=1)


class GetProducerOfOperand(Navigation, name="transform.get_producer_of_operand"):
    """The op that defines an operand of each target."""

    operand_number = Property(I64_ATTR)

    format = f"$target `[` $operand_number `]` {SIGNATURE}"


class GetConsumersOfResult(Navigation, name="transform.get_consumers_of_result"):
    """The ops that use a result of the one target."""

    result_number = Property(I64_ATTR)

    format = f"$target `[` $result_number `]` {SIGNATURE}"


class SelectOp(Navigation, name="transform.select"):
    """The targets that have a name."""

    op_name = Property(STRING_ATTR)

    format = f"$op_name `in` $target {SIGNATURE}"


class CastOp(Navigation, name="transform.cast"):
    """The same ops under another type of handle."""

    format = "$target attr-dict `:` type($target) `to` type($result)"


class GetDefiningOp(Matching, name="transform.get_defining_op"):
    """The op that defines each value."""

    target = Operand(VALUES)
    result = Result(OPS)

    format = f"$target {SIGNATURE}"


class Picking(Matching):
    """Gives some values of each target. A negative position counts from the end."""

    target = Operand(OPS)
    raw_position_list = Property(DENSE_I64)
    is_inverted = Flag()
    is_all = Flag()
    result = Result(VALUES)

    format = f"$target `[` custom<TransformPositions>($raw_position_list, $is_inverted, $is_all) `]` {SIGNATURE}"

    def verify(self) -> None:
        verify_positions(self, self.raw_position_list, self.is_inverted, self.is_all)


class GetOperandOp(Picking, name="transform.get_operand"):
    """Some operands of each target."""


class GetResultOp(Picking, name="transform.get_result"):
    """Some results of each target."""


class GetTypeOp(Matching, name="transform.get_type"):
    """The type of each value, or of its elements."""

    value = Operand(VALUES)
    elemental = Flag()
    result = Result(PARAMS)

    format = f"(`elemental` $elemental^)? $value {SIGNATURE}"


class MergeHandlesOp(Matching, name="transform.merge_handles"):
    """The payload of several handles, one after the other."""

    handles = Operands(HANDLE, like="result")
    deduplicate = Flag()
    result = Result(HANDLE)

    format = "(`deduplicate` $deduplicate^)? $handles attr-dict `:` type($result)"


class SplitHandleOp(Matching, name="transform.split_handle"):
    """A handle for each item of a handle's payload."""

    handle = Operand(HANDLE)
    pass_through_empty_handle = Property(BOOL_ATTR, default=True)
    fail_on_payload_too_small = Property(BOOL_ATTR, default=True)
    overflow_result = OptionalProperty(I64_ATTR)
    outputs = Results(HANDLE)

    format = f"$handle {SIGNATURE}"

    def verify(self) -> None:
        if self.overflow_result is not None and not 0 <= self.overflow_result < len(self.results):
            raise self.error("overflow_result is not a valid result index")


class ReplicateOp(Matching, name="transform.replicate"):
    """The payload of each handle, once for each op of `pattern`."""

    pattern = Operand(OPS)
    handles = Operands(HANDLE)
    replicated = Results(HANDLE)

    format = "`num` `(` $pattern `)` $handles attr-dict `:` type($pattern) `,` type($handles)"

    def infer_types(self) -> list[Type]:
        return [handle.type for handle in self.handles]


class NumAssociationsOp(Matching, name="transform.num_associations"):
    """How long a handle's payload is."""

    handle = Operand(HANDLE)
    result = Result(PARAMS)

    format = f"$handle {SIGNATURE}"


class ParamConstantOp(Matching, name="transform.param.constant"):
    """An attribute as a parameter."""

    value = Property(ANY_ATTR)
    result = Result(PARAMS)

    format = "$value attr-dict `->` type($result)"


class MatchOperationNameOp(Matching, name="transform.match.operation_name"):
    """Fails unless the one op has one of the names."""

    operand_handle = Operand(OPS)
    op_names = Property(ArrayOf(STRING_ATTR))

    format = "$operand_handle $op_names attr-dict `:` type($operand_handle)"


class MatchOperationEmptyOp(Matching, name="transform.match.operation_empty"):
    """Fails unless the handle has no ops."""

    operand_handle = Operand(OPS)

    format = "$operand_handle attr-dict `:` type($operand_handle)"


class MatchParamCmpIOp(Matching, name="transform.match.param.cmpi"):
    """Fails unless a comparison holds between each pair of integers."""

    param = Operand(PARAMS)
    reference = Operand(PARAMS, like="param")
    predicate = Property(IntEnum(["eq", "ne", "lt", "le", "gt", "ge"], i32))

    format = "$predicate $param `,` $reference attr-dict `:` type($param)"


class AnnotateOp(TransformOp, name="transform.annotate"):
    """Sets an attribute on each target."""

    target = Operand(OPS)
    attr_name = Property(STRING_ATTR, "name")
    param = OptionalOperand(PARAMS)

    format = "$target $attr_name attr-dict (`=` $param^)? `:` type($target) (`,` type($param)^)?"


class PrintOp(Matching, name="transform.print"):
    """Prints the targets, or the whole payload."""

    target = OptionalOperand(OPS)
    title = OptionalProperty(STRING_ATTR, "name")
    assume_verified = Flag()
    use_local_scope = Flag()
    skip_regions = Flag()

    format = "$target attr-dict (`:` type($target)^)?"


class VerifyOp(Matching, name="transform.verify"):
    """Runs the verifier on each target."""

    target = Operand(OPS)

    format = "$target attr-dict `:` type($target)"


class EmitRemarkAtOp(Matching, name="transform.debug.emit_remark_at"):
    """Emits a remark at each op or value."""

    at = Operand(OPS | VALUES)
    message = Property(STRING_ATTR)

    format = "$at `,` $message attr-dict `:` type($at)"


class EmitParamAsRemarkOp(Matching, name="transform.debug.emit_param_as_remark"):
    """Emits a remark that shows a parameter."""

    param = Operand(PARAMS)
    anchor = OptionalOperand(OPS)
    message = OptionalProperty(STRING_ATTR)

    format = "$param (`,` $message^)? (`at` $anchor^)? attr-dict `:` type($param) (`,` type($anchor)^)?"
