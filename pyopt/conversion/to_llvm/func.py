"""Lowers the func dialect, in MLIR's calling convention.

A memref argument is passed field by field, and several results are returned as a struct. A function marked
`llvm.emit_c_interface` gets a twin, `_mlir_ciface_NAME`, that takes each struct by address, as C can.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from pyopt.conversion.to_llvm import unranked
from pyopt.conversion.to_llvm.conversion import Converted, Converter, Lowered, lowers
from pyopt.conversion.to_llvm.descriptor import Descriptor, field_positions
from pyopt.conversion.to_llvm.types import layout_of, llvm_type, member_type, packed_results, pointer_into
from pyopt.dialects import func, llvm
from pyopt.ir import (
    DYNAMIC,
    TRUE,
    UNIT,
    Attribute,
    Block,
    DictAttr,
    FunctionType,
    IntegerType,
    MemRefType,
    Operation,
    Region,
    Type,
    UnrankedMemRefType,
    Value,
    is_memref,
)
from pyopt.rewrite.type_converter import Unconvertible

C_INTERFACE = "llvm.emit_c_interface"
C_PREFIX = "_mlir_ciface_"
_BARE_POINTERS = "llvm.bareptr"


def _passed_types(type: Type, bare: bool) -> list[Type]:
    """The parameters that one argument takes."""
    if bare or not is_memref(type):
        return [_returned_type(type, bare)]
    return [member_type(llvm_type(type), position) for position in _passed_positions(type)]


def _passed_positions(type: Type) -> Sequence[tuple[int, ...]]:
    if isinstance(type, MemRefType):
        return field_positions(type.rank)
    return [(0,), (1,)] if isinstance(type, UnrankedMemRefType) else [()]


def _returned_type(type: Type, bare: bool) -> Type:
    if not (bare and is_memref(type)):
        return llvm_type(type)
    if isinstance(type, MemRefType) and DYNAMIC not in (*type.shape, *layout_of(type)[0], layout_of(type)[1]):
        return pointer_into(type)
    raise Unconvertible(f"'{type}' is not static, so it cannot be passed as a bare pointer")


def llvm_signature(type: FunctionType, bare: bool = False, is_vararg: bool = False) -> llvm.LLVMFunctionType:
    inputs = tuple(part for each in type.inputs for part in _passed_types(each, bare))
    return llvm.LLVMFunctionType(
        packed_results([_returned_type(each, bare) for each in type.results]), inputs, is_vararg
    )


def _is_bare(function: Operation | None, b: Converter) -> bool:
    return b.options.bare_pointers or (function is not None and _BARE_POINTERS in function.attrs)


def _passed(original: Value, b: Converter, bare: bool) -> list[Value]:
    if isinstance(original.type, MemRefType):
        descriptor = b.memref(original)
        return [descriptor.aligned] if bare else descriptor.fields(b)
    value = b.value(original)
    return [b.extract(value, *position) for position in _passed_positions(original.type)]


def _received(type: Type, parts: Sequence[Value], b: Converter, bare: bool) -> Converted:
    if isinstance(type, MemRefType):
        if bare:
            return Descriptor.row_major(b, type, parts[0], parts[0], type.shape)
        return Descriptor.of_fields(type, parts)
    return b.aggregate(llvm_type(type), dict(zip(_passed_positions(type), parts)))


# Functions


@lowers(func.FuncOp)
def lower_function(op: func.FuncOp, b: Converter) -> None:
    bare, attrs = _is_bare(op, b), op.discardable_attrs
    signature = llvm_signature(op.function_type, bare, attrs.pop("func.varargs", None) is TRUE)
    wants_twin = C_INTERFACE in attrs and not bare
    if wants_twin and signature.is_vararg:
        raise op.error("is variadic, so it cannot have a C interface")
    linkage = attrs.pop("llvm.linkage", None)
    if linkage is not None and not isinstance(linkage, llvm.LinkageAttr):
        raise op.error("has an 'llvm.linkage' that is not a linkage")
    attrs.pop("llvm.readnone", None)
    function = llvm.LLVMFuncOp(
        sym_name=op.sym_name,
        sym_visibility=op.sym_visibility,
        function_type=signature,
        linkage=linkage,
        no_inline=op.no_inline,
        arg_attrs=_argument_attrs(op, bare),
        res_attrs=_result_attrs(op),
        body=op.body.take(),
        attrs=attrs,
    )
    function.loc = op.loc
    b.insert(function)
    if not function.is_declaration:
        _convert_parameters(function.entry, b, bare)
    if wants_twin and b.symbols.lookup(op, C_PREFIX + op.sym_name) is None:
        (_call_c_twin if function.is_declaration else _define_c_twin)(function, op.function_type, b)


def _argument_attrs(op: func.FuncOp, bare: bool) -> list[DictAttr] | None:
    """An argument that is split into fields loses its attributes."""
    attrs: list[dict[str, Attribute]] = []
    for at, type in enumerate(op.argument_types):
        count = len(_passed_types(type, bare))
        attrs += [_with_extension(type, op.argument_attrs(at))] if count == 1 else [{}] * count
    return [DictAttr.of(each) for each in attrs] if any(attrs) else None


def _result_attrs(op: func.FuncOp) -> list[DictAttr] | None:
    attrs = _with_extension(op.return_types[0], op.result_attrs(0)) if len(op.return_types) == 1 else {}
    return [DictAttr.of(attrs)] if attrs else None


def _with_extension(type: Type, attrs: dict[str, Attribute]) -> dict[str, Attribute]:
    """LLVM's integers have no sign, so an attribute must tell that C fills the register of this one with zeros."""
    is_narrow_unsigned = isinstance(type, IntegerType) and type.signedness == "u" and type.width in (8, 16)
    if is_narrow_unsigned and "llvm.signext" not in attrs:
        return {**attrs, "llvm.zeroext": UNIT}
    return attrs


def _convert_parameters(entry: Block, b: Converter, bare: bool) -> None:
    originals, entry.args = entry.args, []
    with b.at():
        b.move_to_start(entry)
        for original in originals:
            parts = [entry.add_argument(type, original.loc) for type in _passed_types(original.type, bare)]
            b.replace_argument(original, _received(original.type, parts, b, bare))


def _c_twin(function: llvm.LLVMFuncOp, type: FunctionType) -> llvm.LLVMFuncOp:
    """Its declaration. A struct is returned through a pointer that comes first."""
    result = function.function_type.result
    inputs = tuple(llvm.ptr if is_memref(each) else llvm_type(each) for each in type.inputs)
    starts = accumulate((len(_passed_positions(each)) for each in type.inputs[:-1]), initial=0)
    marks = [_extension_of(function.argument_attrs(start)) for start, _ in zip(starts, inputs)]
    result_mark = _extension_of(function.result_attrs(0) if function.return_types else {})
    if isinstance(result, llvm.LLVMStructType):
        result, inputs, marks = llvm.void, (llvm.ptr, *inputs), [{}, *marks]
    return llvm.LLVMFuncOp(
        sym_name=C_PREFIX + function.sym_name,
        sym_visibility=function.sym_visibility,
        function_type=llvm.LLVMFunctionType(result, inputs),
        arg_attrs=list(map(DictAttr.of, marks)) if any(marks) else None,
        res_attrs=[DictAttr.of(result_mark)] if result_mark else None,
        attrs={C_INTERFACE: function.attrs[C_INTERFACE]},
    )


def _extension_of(attrs: dict[str, Attribute]) -> dict[str, Attribute]:
    return {key: attr for key, attr in attrs.items() if key in ("llvm.signext", "llvm.zeroext")}


def _give_body(function: llvm.LLVMFuncOp) -> Block:
    body: Region = function.body
    return body.insert(Block(function.argument_types, function.loc))


def _define_c_twin(function: llvm.LLVMFuncOp, type: FunctionType, b: Converter) -> None:
    """C calls the twin, which calls the function."""
    twin = b.insert(_c_twin(function, type))
    entry = _give_body(twin)
    is_indirect = len(entry.args) > len(type.inputs)
    with b.at(entry):
        arguments: list[Value] = []
        for each, parameter in zip(type.inputs, entry.args[is_indirect:]):
            whole = b.load(parameter, llvm_type(each)) if is_memref(each) else parameter
            arguments += [b.extract(whole, *position) for position in _passed_positions(each)]
        call = b.insert(llvm.CallOp.of(function, arguments))
        if is_indirect:
            b.store(call.result, entry.args[0])
        b.insert(llvm.ReturnOp(None if is_indirect else call.output))


def _call_c_twin(function: llvm.LLVMFuncOp, type: FunctionType, b: Converter) -> None:
    """C defines the twin, so the function that was only declared gets a body that calls it."""
    twin = b.insert(_c_twin(function, type))
    function.linkage = "private"
    entry, result = _give_body(function), function.function_type.result
    parameters = iter(entry.args)
    with b.at(entry):
        arguments = [b.stack_slot(result)] if isinstance(result, llvm.LLVMStructType) else []
        for each in type.inputs:
            whole = b.aggregate(llvm_type(each), {position: next(parameters) for position in _passed_positions(each)})
            arguments.append(b.spill(whole) if is_memref(each) else whole)
        call = b.insert(llvm.CallOp.of(twin, arguments))
        b.insert(llvm.ReturnOp(b.load(arguments[0], result) if len(arguments) > len(type.inputs) else call.output))


@lowers(func.ReturnOp)
def lower_return(op: func.ReturnOp, b: Converter) -> Lowered:
    if not isinstance(op.parent_op, llvm.LLVMFuncOp):
        raise Unconvertible("its function was not converted")
    bare, values = _is_bare(op.parent_op, b), []
    for original in op.operands:
        if bare and isinstance(original.type, MemRefType):
            values.append(b.memref(original).aligned)
        elif isinstance(original.type, UnrankedMemRefType):
            values.append(unranked.moved_to_heap(b, b.value(original)))
        else:
            values.append(b.value(original))
    if len(values) > 1:
        type = packed_results([value.type for value in values])
        values = [b.aggregate(type, {(at,): value for at, value in enumerate(values)})]
    return llvm.ReturnOp(*values)


# Calls


@lowers(func.CallOp, func.CallIndirectOp)
def lower_call(op: func.CallOp | func.CallIndirectOp, b: Converter) -> Lowered:
    callee = b.symbols.lookup(op, op.callee) if isinstance(op, func.CallOp) else None
    bare = _is_bare(callee, b)
    is_vararg = callee is not None and callee.attrs.get("func.varargs") is TRUE
    type = FunctionType(tuple(value.type for value in op.arguments), tuple(op.result_types))
    signature = llvm_signature(type, bare, is_vararg)
    arguments = [part for argument in op.arguments for part in _passed(argument, b, bare)]
    if isinstance(op, func.CallOp):
        variadic = signature if is_vararg else None
        call = llvm.CallOp(
            arguments, callee=op.callee, var_callee_type=variadic, no_inline=op.no_inline, types=signature.results
        )
    else:
        marks = [_with_extension(each, {}) for each in type.inputs for _ in _passed_types(each, bare)]
        arg_attrs = list(map(DictAttr.of, marks)) if any(marks) else None
        call = llvm.CallOp([b.value(op.callee), *arguments], arg_attrs=arg_attrs, types=signature.results)
    b.insert(call)
    results: list[Converted] = []
    for at, each in enumerate(type.results):
        value = b.extract(call.result, at) if len(type.results) > 1 else call.result
        if isinstance(each, UnrankedMemRefType):
            value = unranked.moved_to_stack(b, value)
        results.append(_received(each, [value], b, bare) if bare else value)
    return results


@lowers(func.ConstantOp)
def lower_function_value(op: func.ConstantOp, b: Converter) -> Lowered:
    assert isinstance(op.result.type, FunctionType)
    llvm_signature(op.result.type, _is_bare(b.symbols.lookup(op, op.value), b))
    return b.address_of(op.value)
