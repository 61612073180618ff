"""Changes to what `@main` takes and gives, once torch-mlir has made it a function of values."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from pyopt.dialects import arith, bufferization, cf, func, tensor
from pyopt.dialects.bufferization import MaterializeInDestinationOp as Materialize
from pyopt.dialects.builtin import ModuleOp
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.ir import Builder, DenseElements, FunctionType, MemRefType, Value


def main_of(module: ModuleOp) -> func.FuncOp:
    return next(each for each in module.find(func.FuncOp) if each.sym_name == "main")


def bind_constants(function: func.FuncOp, constants: Mapping[int, Tensor]) -> None:
    """Replaces the arguments at these positions."""
    body = function.entry
    builder = Builder(body.ops[0])
    for at, constant in constants.items():
        elements = constant.detach().resolve_conj().resolve_neg().clone(memory_format=torch.contiguous_format)
        data = elements.as_strided([elements.numel()], [1]).view(torch.uint8).numpy().tobytes()
        body.args[at].replace_uses(builder(arith.ConstantOp(value=DenseElements(body.args[at].tensor_type, data))))
    body.erase_arguments(constants)
    _retype(function)


def assert_flags(function: func.FuncOp, messages: Sequence[str]) -> None:
    """The last results become assertions. Each comes as soon as it can, and so before the write that it guards."""
    for flag, message in zip(_take_results(function, len(messages)), messages):
        builder = Builder(flag.op.next if flag.op and flag.op.next else function.entry.ops[0])
        builder.insert(cf.AssertOp(builder(tensor.ExtractOp(flag, [])), msg=message))


def update_in_place(function: func.FuncOp, positions: Sequence[int]) -> None:
    """The last results are written to the arguments at these positions, which become memrefs.

    Bufferization then computes each right there if it can, so a step of a cache writes one row.
    """
    body, olds = function.entry, {}
    for at in positions:
        old = body.args[at]
        buffer = body.add_argument(MemRefType(old.tensor_type.shape, old.tensor_type.element), at=at)
        olds[buffer] = Builder(body.ops[0])(
            bufferization.ToTensorOp(buffer, restrict=True, writable=True, type=old.type)
        )
        old.replace_uses(olds[buffer])
        body.erase_arguments([at + 1])
    news = _take_results(function, len(positions))
    end, written = body.ops[-1], {}
    builder = Builder(end)
    for (buffer, old), new in zip(olds.items(), news):
        written[buffer] = builder(Materialize(cast_to(builder, new, old.type), old, type=old.type))
    # One whose old value is still needed has gone elsewhere, and is copied now. Bufferization does not see this write,
    # so first the results, which may be that old value, get memory of their own.
    for at, result in enumerate(end.operands if written else ()):
        end.set_operand(at, builder(bufferization.AllocTensorOp([], result, type=result.type)))
    for buffer, new in written.items():
        builder.insert(Materialize(new, buffer, writable=True))


def _take_results(function: func.FuncOp, count: int) -> Sequence[Value]:
    old = function.entry.ops[-1]
    values, kept = list(old.operands), len(old.operands) - count
    Builder(old).insert(func.ReturnOp(values[:kept]))
    old.erase()
    _retype(function)
    return values[kept:]


def _retype(function: func.FuncOp) -> None:
    results = tuple(value.type for value in function.entry.ops[-1].operands)
    function.function_type = FunctionType(tuple(function.entry.arg_types), results)
