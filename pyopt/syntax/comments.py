"""The comments of `-mlir-print-value-users`. A value's latest user comes first, as in MLIR's lists of uses."""

from __future__ import annotations

from pyopt.ir import Operation, Value
from pyopt.syntax.naming import Names


def argument_comment(argument: Value, names: Names) -> str:
    return f"// {names.values[argument]} is {f'used by {_users(argument, names)}' if argument.uses else 'unused'}"


def op_comment(op: Operation, names: Names) -> str:
    if not op.results:
        return f" // id: {_id(op, names)}" if op.operands else ""
    if op.is_unused:
        return " // unused"
    if len(op.results) > 1:
        return " // users: " + ", ".join(f"({_users(result, names) or 'unused'})" for result in op.results)
    first, *others = op.result.uses
    return f" // user{'s' * (bool(others) or len(first.results) > 1)}: {_users(op.result, names)}"


def _users(value: Value, names: Names) -> str:
    return ", ".join(
        ", ".join(names.values[result] for result in user.results) or _id(user, names) for user in reversed(value.uses)
    )


def _id(op: Operation, names: Names) -> str:
    return names.ids.get(op, "<<UNKNOWN OPERATION>>")
