"""Ops that recognise structured ops by what they compute, and the op that acts on each match."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyopt.define import (
    DENSE_I64,
    I64_ATTR,
    STRING_ATTR,
    SYMBOL_REF,
    ArrayOf,
    Body,
    Flag,
    HasParent,
    Operand,
    Operands,
    OptionalProperty,
    Property,
    Result,
    Results,
    Terminator,
    instance_of,
)
from pyopt.dialects.transform.base import SIGNATURE, Matching, verify_positions
from pyopt.dialects.transform.control import FAILURE_MODE, Calling, same_kinds
from pyopt.dialects.transform.types import HANDLE, OPS, PARAMS, VALUES, AffineMapParamType
from pyopt.ir import SymbolRef, Symbols
from pyopt.syntax import Directive, Node, Parser, Printer


class ForeachMatchFlags(Directive):
    """`restrict_root` and `flatten_results`, in any order."""

    rule = "NAME NAME?"
    may_be_absent = True
    words = ("restrict_root", "flatten_results")

    @staticmethod
    def read(node: Node, parser: Parser) -> Sequence[Any]:
        unused = set(ForeachMatchFlags.words)
        for token in node.tokens:
            if token.text not in unused:
                raise token.error("expected 'in', or 'restrict_root' and 'flatten_results' at most once each")
            unused.remove(token.text)
        return [word not in unused for word in ForeachMatchFlags.words]

    @staticmethod
    def print(printer: Printer, *flags: bool) -> str:
        return " ".join(word for word, is_set in zip(ForeachMatchFlags.words, flags) if is_set)


class ForeachMatchSymbols(Directive):
    """`@matcher -> @action, ...`, a pair to a line."""

    rule = 'symbol_reference "->" symbol_reference ("," symbol_reference "->" symbol_reference)*'

    @staticmethod
    def read(node: Node, parser: Parser) -> Sequence[Any]:
        return node.children[::2], node.children[1::2]

    @staticmethod
    def print(printer: Printer, matchers: Sequence[SymbolRef], actions: Sequence[SymbolRef]) -> str:
        return ", ".join(f"{printer.newline}    {matcher} -> {action}" for matcher, action in zip(matchers, actions))


class ForeachMatchOp(Calling, name="transform.foreach_match"):
    """For each op inside `root`, children first, runs the action of the first matcher that does not fail."""

    root = Operand(OPS)
    forwarded_inputs = Operands(HANDLE)
    restrict_root = Flag()
    flatten_results = Flag()
    matchers = Property(ArrayOf(SYMBOL_REF))
    actions = Property(ArrayOf(SYMBOL_REF))
    updated = Result(OPS)
    forwarded_outputs = Results(HANDLE)

    format = (
        "(custom<ForeachMatchFlags>($restrict_root, $flatten_results)^)? `in` $root (`,` $forwarded_inputs^)? "
        f"custom<ForeachMatchSymbols>($matchers, $actions) {SIGNATURE}"
    )
    consumes = ("root",)

    def result_names(self) -> Sequence[str]:
        return ["updated_root", *["yielded"] * len(self.forwarded_outputs)]

    def verify(self) -> None:
        if not self.matchers or len(self.matchers) != len(self.actions):
            raise self.error("expects one or more matchers, and an action for each")

    def verify_symbols(self, symbols: Symbols) -> None:
        for names in zip(self.matchers, self.actions):
            matcher, action = (self.sequence_named(name, symbols) for name in names)
            matcher.require_annotations()
            action.require_annotations()
            if any(map(matcher.consumes_argument, range(len(matcher.argument_types)))):
                raise self.error(f"cannot match with {names[0]}, which consumes an argument")
            for given, taken, what in (
                (self.operand_types, matcher.argument_types, f"its operands to suit the arguments of {names[0]}"),
                (matcher.return_types, action.argument_types, f"what {names[0]} yields to suit {names[1]}"),
                (action.return_types, self.result_types[1:], f"what {names[1]} yields to suit its further results"),
            ):
                if not same_kinds(given, taken):
                    raise self.error(f"expects {what}, in number and in kind of handle")


class MatchStructuredYieldOp(Terminator, HasParent, name="transform.match.structured.yield"):
    """Ends a `match.structured` with the handles that it gives."""

    handles = Operands(HANDLE)

    format = "$handles attr-dict (`:` type($handles)^)?"
    parents = ("transform.match.structured",)


class MatchStructuredOp(Matching, name="transform.match.structured"):
    """Fails unless the one op is structured and passes the steps of the body. `failures(suppress)` never fails."""

    current = Operand(OPS)
    failure_propagation_mode = OptionalProperty(FAILURE_MODE)
    outputs = Results(HANDLE)
    body = Body()

    format = (
        "(`failures` `(` $failure_propagation_mode^ `)`)? $current `:` "
        "custom<SemiFunctionType>(type($current), type($outputs)) attr-dict-with-keyword $body"
    )
    implicit_terminator = MatchStructuredYieldOp

    def verify_regions(self) -> None:
        if len(self.body.args) != 1 or not OPS(self.body.args[0].type):
            raise self.error("expects its body to take one handle to ops")
        *steps, end = self.body
        for step in steps:
            if not isinstance(step, Matching):
                error = self.error("may hold only steps that leave the payload as it is")
                raise error.note("this one may not", step.loc)
        if not isinstance(end, MatchStructuredYieldOp) or not same_kinds(end.operand_types, self.result_types):
            raise self.error(f"expects its body to end with a '{MatchStructuredYieldOp.name}' of its results")


class StructuredPredicate(Matching):
    """Asks about the op that the `match.structured` around it has found to be structured."""

    operand_handle = Operand(OPS)

    format = f"$operand_handle {SIGNATURE}"

    def verify(self) -> None:
        if not isinstance(self.parent_op, MatchStructuredOp):
            raise self.error("must stand directly in a 'transform.match.structured'")
        if [self.operand_handle] != self.block.args[:1]:
            raise self.error("must take the argument of the body that it stands in")


class MatchStructuredBodyOp(StructuredPredicate, name="transform.match.structured.body"):
    """Fails unless the body is of one kind: a reduction, a copy, elementwise, or a contraction by two named ops."""

    reduction_position = OptionalProperty(I64_ATTR)
    passthrough = Flag()
    elementwise = Flag()
    contraction = OptionalProperty(ArrayOf(STRING_ATTR))

    format = "$operand_handle attr-dict `:` type($operand_handle)"

    def verify(self) -> None:
        if sum(key in self.attrs for key in self.declaration.property_keys) > 1:
            raise self.error("can ask for only one kind of body")
        if self.contraction is not None and len(self.contraction) != 2:
            raise self.error("expects 'contraction' to name two ops: the product and the sum")


class MatchStructuredClassifyContractionDimsOp(
    StructuredPredicate, name="transform.match.structured.classify_contraction_dims"
):
    """The loops that have each role in a contraction."""

    batch = Result(PARAMS)
    m = Result(PARAMS)
    n = Result(PARAMS)
    k = Result(PARAMS)


class MatchStructuredClassifyConvolutionDimsOp(
    StructuredPredicate, name="transform.match.structured.classify_convolution_dims"
):
    """The loops that have each role in a convolution, and its strides and dilations."""

    batch = Result(PARAMS)
    output_image = Result(PARAMS)
    output_channel = Result(PARAMS)
    filter_loop = Result(PARAMS)
    input_channel = Result(PARAMS)
    depth = Result(PARAMS)
    strides = Result(PARAMS)
    dilations = Result(PARAMS)


class Selecting(StructuredPredicate):
    """Asks about some loops or operands. A negative position counts from the end."""

    is_inverted = Flag()
    is_all = Flag()

    def verify(self) -> None:
        if len(self.results) > 1:
            raise self.error("expects at most one result")


def _selecting_format(positions: str) -> str:
    return (
        f"$operand_handle `[` custom<TransformPositions>(${positions}, $is_inverted, $is_all) `]` attr-dict `:` "
        "custom<SemiFunctionType>(type($operand_handle), type($captured))"
    )


class MatchStructuredDimOp(Selecting, name="transform.match.structured.dim"):
    """Fails unless some loops are of a kind, and gives their static trip counts."""

    raw_dim_list = Property(DENSE_I64)
    parallel = Flag()
    reduction = Flag()
    captured = Results(PARAMS)

    format = _selecting_format("raw_dim_list")

    def verify(self) -> None:
        if self.parallel and self.reduction:
            raise self.error("cannot ask for both 'parallel' and 'reduction'")
        verify_positions(self, self.raw_dim_list, self.is_inverted, self.is_all)


class OperandPredicate(Selecting):
    """Gives the operands, their producers or their indexing maps, by the type of its result."""

    raw_position_list = Property(DENSE_I64)
    permutation = Flag()
    projected_permutation = Flag()
    captured = Results(OPS | VALUES | instance_of("affine map parameter", AffineMapParamType))

    format = _selecting_format("raw_position_list")

    def verify(self) -> None:
        if self.permutation and self.projected_permutation:
            raise self.error("cannot ask for both 'permutation' and 'projected_permutation'")
        if self.results and len(self.raw_position_list) > 1:
            raise self.error("can list only one position if it has a result")
        verify_positions(self, self.raw_position_list, self.is_inverted, self.is_all)


class MatchStructuredInputOp(OperandPredicate, name="transform.match.structured.input"):
    """Fails unless the maps of some inputs are of a kind, and gives the inputs, their producers or their maps."""


class MatchStructuredInitOp(OperandPredicate, name="transform.match.structured.init"):
    """Fails unless the maps of some outputs are of a kind, and gives the outputs, their producers or their maps."""


class Counting(StructuredPredicate):
    result = Result(PARAMS)


class MatchStructuredNumInputsOp(Counting, name="transform.match.structured.num_inputs"):
    """How many inputs the op has."""


class MatchStructuredNumInitsOp(Counting, name="transform.match.structured.num_inits"):
    """How many outputs the op has."""


class MatchStructuredRankOp(Counting, name="transform.match.structured.rank"):
    """How many loops the op has."""


class MatchStructuredResultOp(StructuredPredicate, name="transform.match.structured.result"):
    """A result of the op, or `any` op that uses it, or the `single` one that does."""

    position = Property(I64_ATTR)
    any = Flag()
    single = Flag()
    result = Result(OPS | VALUES)

    format = f"$operand_handle `[` $position `]` (`any` $any^)? (`single` $single^)? {SIGNATURE}"

    def verify(self) -> None:
        if (self.any or self.single) != OPS(self.result.type):
            raise self.error("gives a handle to ops with 'any' or 'single', and else a handle to values")
        if self.any and self.single:
            raise self.error("cannot ask for both 'any' and 'single'")


class MatchStructuredElementalBitwidthOp(Matching, name="transform.match.structured.elemental_bitwidth"):
    """The width of the one value, or of its elements."""

    operand_handle = Operand(VALUES)
    result = Result(PARAMS)

    format = f"$operand_handle {SIGNATURE}"
