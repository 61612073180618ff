"""Runs the steps that rewrite functions and calls."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import func
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.tensor.casts import can_cast, preserves_static_information
from pyopt.dialects.transform import functions
from pyopt.ir import Error, Operation, Symbols, TensorType, Type, Value
from pyopt.ir.dominance import Dominance
from pyopt.script.state import Payload, State, interprets
from pyopt.transforms.func.signatures import merge_duplicate_arguments, reorder_call, reorder_function, users_of
from pyopt.transforms.linalg.refusal import Refusal, refuse


def _place_of_call(op: functions.CastAndCallOp, state: State) -> Operation:
    """The op before which the call goes."""
    points = state.ops(op.insertion_point)
    if len(points) != 1:
        raise Refusal("Only one op can be specified as an insertion point")
    place = points[0].next if op.insert_after else points[0]
    if place is None or place.parent_op is None or place.parent_op.is_symbol_table:
        raise refuse(points[0], "expected an insertion point where a call can stand")
    return place


def _callee(op: functions.CastAndCallOp, place: Operation, state: State) -> func.FuncOp:
    symbols = Symbols()
    if op.function:
        found = state.ops(op.function)
        if len(found) != 1:
            raise Error("requires a single function to call")
    elif op.function_name and (named := symbols.lookup(place, op.function_name)):
        found = [named]
    else:
        raise Error(f"unresolved symbol {op.function_name}")
    if not isinstance(callee := found[0], func.FuncOp):
        raise refuse(callee, "invalid non-function callee")
    if symbols.lookup(place, callee.sym_name) is not callee:
        raise refuse(callee, "expected the function to be in the module of the insertion point")
    return callee


def _require_dominance(place: Operation, inputs: Sequence[Value], outputs: Sequence[Value]) -> None:
    dominance = Dominance()
    for value in inputs:
        if not dominance.is_available(value, place):
            raise Refusal("an input does not dominate insertion point").note("the input", value.loc)
    for user in (user for value in outputs for user in value.uses):
        if not place.contains(user) and not dominance.dominates(place, user):
            raise Refusal("a user of an output is not dominated by insertion point").note("the user", user.loc)


def _require_casts(
    conversions: Sequence[functions.CastShapeDynamicDimsOp], found: Sequence[Type], wanted: Sequence[Type], role: str
) -> None:
    """A result may be cast to any sizes, since the value that it replaces had those."""
    may_claim_sizes = role == "results" or any(op.ignore_dynamic_info for op in conversions)
    for source, target in zip(found, wanted):
        is_castable = isinstance(source, TensorType) and can_cast(source, target)
        is_allowed = conversions and is_castable and (may_claim_sizes or preserves_static_information(target, source))
        if source is not target and not is_allowed:
            raise Refusal(f"Failed to materialize conversion of '{source}' to type '{target}' among the {role}")


@interprets(functions.CastAndCallOp)
def cast_and_call(op: functions.CastAndCallOp, state: State) -> list[Payload]:
    inputs, outputs = (state.values(handle) if handle else [] for handle in (op.inputs, op.outputs))
    if len(set(outputs)) != len(outputs):
        raise Refusal("cast and call output values must be unique")
    place = _place_of_call(op, state)
    _require_dominance(place, inputs, outputs)
    callee = _callee(op, place, state)
    takes, gives = callee.argument_types, callee.return_types
    if len(takes) != len(inputs):
        raise Refusal(f"mismatch between number of function arguments {len(takes)} and number of inputs {len(inputs)}")
    if len(gives) != len(outputs):
        raise Refusal(f"mismatch between number of function results {len(gives)} and number of outputs {len(outputs)}")
    conversions = [each for each in op.conversions.walk() if isinstance(each, functions.CastShapeDynamicDimsOp)]
    _require_casts(conversions, [value.type for value in inputs], takes, "arguments")
    _require_casts(conversions, gives, [value.type for value in outputs], "results")

    users = {user for value in outputs for user in value.uses}
    rewriter = state.rewriter.move_to(place)
    rewriter.loc = state.only_op(op.insertion_point).loc
    arguments = [cast_to(rewriter, value, type) for value, type in zip(inputs, takes)]
    call = rewriter.insert(func.CallOp(arguments, callee=callee.sym_name, types=gives))
    for old, new in zip(outputs, call.results):
        rewriter.replace_uses(old, cast_to(rewriter, new, old.type), users.__contains__)
    return [[call]]


def _function_in_module(op: functions.ChangingSignature, state: State) -> tuple[Operation, func.FuncOp]:
    modules = state.ops(op.module)
    if len(modules) != 1:
        raise Error("requires a single module to operate on")
    if not modules[0].is_symbol_table:
        raise refuse(modules[0], "target is expected to be module operation")
    function = Symbols().lookup(modules[0], op.function_name)
    if not isinstance(function, func.FuncOp):
        raise Refusal(f"function with name '{op.function_name}' is not found")
    return modules[0], function


def _calls_of(function: func.FuncOp, module: Operation) -> list[func.CallOp]:
    calls = []
    for user in users_of(function, module):
        if not isinstance(user, func.CallOp):
            raise refuse(user, f"function with name '@{function.sym_name}' has a use that is not a call")
        calls.append(user)
    return calls


def _require_order(order: Sequence[int], count: int, what: str, function: func.FuncOp) -> None:
    named, noun = f"function with name '@{function.sym_name}'", "arguments" if what == "args" else what
    if len(order) != count:
        raise Refusal(f"{named} has {count} {noun}, but {len(order)} {what} interchange were given")
    if len(set(order)) != count:
        raise Refusal(f"{what} interchange must be unique")
    for at in order:
        if not 0 <= at < count:
            raise Refusal(f"{what} interchange index {at} is out of bounds for {named} with {count} {noun}")


@interprets(functions.ReplaceFuncSignatureOp)
def replace_signature(op: functions.ReplaceFuncSignatureOp, state: State) -> list[Payload]:
    module, function = _function_in_module(op, state)
    arguments, results = op.args_interchange, op.results_interchange
    _require_order(arguments, len(function.argument_types), "args", function)
    _require_order(results, len(function.return_types), "results", function)
    for call in _calls_of(function, module) if op.adjust_func_calls else ():
        reorder_call(call, arguments, results)
    reorder_function(function, arguments, results)
    state.unchecked.append(op)
    return [[module], [function]]


@interprets(functions.DeduplicateFuncArgsOp)
def deduplicate_arguments(op: functions.DeduplicateFuncArgsOp, state: State) -> list[Payload]:
    module, function = _function_in_module(op, state)
    calls = _calls_of(function, module)
    if function.is_declaration:
        fault = "it has no body"
    elif len(calls) != 1:
        fault = f"it has {len(calls)} calls, and must have one"
    elif not merge_duplicate_arguments(function, calls[0]):
        fault = "its call passes no value twice"
    else:
        return [[module], [function]]
    raise Refusal(f"failed to deduplicate function arguments of function {function.sym_name}: {fault}")
