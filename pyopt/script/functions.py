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
    point = state.only_op(op.insertion_point)
    place = point.next if op.insert_after else point
    if place is None or place.parent_op is None or place.parent_op.is_symbol_table:
        raise refuse(point, "expected an insertion point where a call can stand")
    return place


def _callee(op: functions.CastAndCallOp, place: Operation, state: State) -> func.FuncOp:
    symbols = Symbols()
    callee = state.only_op(op.function) if op.function else symbols.lookup(place, op.function_name or "")
    if callee is None:
        raise Error(f"there is no function {op.function_name} to call")
    if not isinstance(callee, func.FuncOp):
        raise refuse(callee, "expected a 'func.func' to call")
    if symbols.lookup(place, callee.sym_name) is not callee:
        raise refuse(callee, "expected the function to be in the module of the insertion point")
    return callee


def _require_dominance(place: Operation, inputs: Sequence[Value], outputs: Sequence[Value]) -> None:
    dominance = Dominance()
    for value in inputs:
        if not dominance.is_available(value, place):
            raise Refusal("an input is not yet defined where the call goes").note("the input", value.loc)
    for user in (user for value in outputs for user in value.uses):
        if not place.contains(user) and not dominance.dominates(place, user):
            raise Refusal("an output is used where the call may not have run").note("the user", user.loc)


def _require_casts(
    conversions: Sequence[functions.CastShapeDynamicDimsOp], found: Sequence[Type], wanted: Sequence[Type], role: str
) -> None:
    """A result may be cast to any sizes, since the value that it replaces had those."""
    may_claim_sizes = role == "results" or any(op.ignore_dynamic_info for op in conversions)
    for source, target in zip(found, wanted):
        is_castable = isinstance(source, TensorType) and can_cast(source, target)
        is_allowed = conversions and is_castable and (may_claim_sizes or preserves_static_information(target, source))
        if source is not target and not is_allowed:
            raise Refusal(f"no conversion in the region casts '{source}' to '{target}', as the {role} need")


@interprets(functions.CastAndCallOp)
def cast_and_call(op: functions.CastAndCallOp, state: State) -> list[Payload]:
    inputs, outputs = (state.values(handle) if handle else [] for handle in (op.inputs, op.outputs))
    if len(set(outputs)) != len(outputs):
        raise Refusal("an output is listed twice")
    place = _place_of_call(op, state)
    _require_dominance(place, inputs, outputs)
    callee = _callee(op, place, state)
    takes, gives = callee.argument_types, callee.return_types
    if (len(takes), len(gives)) != (len(inputs), len(outputs)):
        counts = f"{len(inputs)} inputs and {len(outputs)} outputs"
        raise refuse(callee, f"cannot call a function of type '{callee.function_type}' with {counts}")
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
    state.unchecked.append(op)
    return [[call]]


def _function_in_module(op: functions.ChangingSignature, state: State) -> tuple[Operation, func.FuncOp]:
    module = state.only_op(op.module)
    if not module.is_symbol_table:
        raise refuse(module, "expected a module")
    function = Symbols().lookup(module, op.function_name)
    if not isinstance(function, func.FuncOp):
        raise refuse(module, f"the module has no function {op.function_name}")
    return module, function


def _calls_of(function: func.FuncOp, module: Operation) -> list[func.CallOp]:
    calls = []
    for user in users_of(function, module):
        if not isinstance(user, func.CallOp):
            raise refuse(user, f"@{function.sym_name} has a use that is not a call")
        calls.append(user)
    return calls


def _require_order(order: Sequence[int], count: int, what: str, function: func.FuncOp) -> None:
    if sorted(order) != list(range(count)):
        raise refuse(function, f"expected a permutation of the function's {count} {what}, found {list(order)}")


@interprets(functions.ReplaceFuncSignatureOp)
def replace_signature(op: functions.ReplaceFuncSignatureOp, state: State) -> list[Payload]:
    module, function = _function_in_module(op, state)
    arguments, results = op.args_interchange, op.results_interchange
    _require_order(arguments, len(function.argument_types), "arguments", function)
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
    raise Refusal(f"cannot merge the arguments of @{function.sym_name}: {fault}")
