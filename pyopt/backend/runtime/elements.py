"""The run-time functions that exist once per element type, such as `printMemrefF32`."""

from collections.abc import Iterator
from typing import NamedTuple


class Element(NamedTuple):
    type: str
    size: int
    tolerance: str | None = None  # the relative error that `verifyMemRef` allows a float


ELEMENTS = {
    "I8": Element("i8", 1),
    "I16": Element("i16", 2),
    "I32": Element("i32", 4),
    "I64": Element("i64", 8),
    "Ind": Element("i64", 8),
    "F16": Element("half", 2, "1.0e-3"),
    "BF16": Element("bfloat", 2, "1.0e-2"),
    "F32": Element("float", 4, "1.0e-6"),
    "F64": Element("double", 8, "1.0e-12"),
    "C32": Element("float", 8, "1.0e-6"),
    "C64": Element("double", 16, "1.0e-12"),
}

_UNPACK = """
  %unranked = load { i64, ptr }, ptr %memref
  %rank = extractvalue { i64, ptr } %unranked, 0
  %descriptor = extractvalue { i64, ptr } %unranked, 1"""


def element_functions() -> Iterator[str]:
    """The LLVM IR of each function."""
    for name, element in ELEMENTS.items():
        yield _element_printer(name, element)
        yield from _memref_printers(name, element)
        yield from _verifiers(name, element)


def _parts(name: str, element: Element, address: str) -> tuple[str, list[str]]:
    """Code that loads the one or two floats of an element as doubles, and their names."""
    code, values = "", [f"{address}.{part}" for part in range(2 if name[0] == "C" else 1)]
    for part, value in enumerate(values):
        code += f"""
  {value}.address = getelementptr {element.type}, ptr {address}, i64 {part}
  {value}.narrow = load {element.type}, ptr {value}.address
  {value} = {"bitcast" if element.type == "double" else "fpext"} {element.type} {value}.narrow to double"""
    return code, values


def _element_printer(name: str, element: Element) -> str:
    if element.tolerance:
        code, values = _parts(name, element, "%element")
        form, arguments = "float" if len(values) == 1 else "complex", ", ".join(f"double {v}" for v in values)
    else:
        code = f"""
  %narrow = load {element.type}, ptr %element
  %value = {"bitcast" if element.size == 8 else "sext"} {element.type} %narrow to i64"""
        # MLIR prints bytes as characters, as C++ streams do.
        form, arguments = {"I8": "character", "Ind": "unsigned"}.get(name, "signed"), "i64 %value"
    return f"""define internal void @pyopt.print.{name}(ptr %element) {{{code}
  call i32 (ptr, ...) @printf(ptr @pyopt.format.{form}, {arguments})
  ret void
}}"""


def _memref_printers(name: str, element: Element) -> Iterator[str]:
    def procedure(symbol: str, parameters: str, body: str) -> str:
        return f"define void @{symbol}({parameters}) {{{body}\n  ret void\n}}"

    def printing(kind: str, rank: str) -> str:
        arguments = f"ptr @pyopt.text.{kind}, i64 {rank}, ptr %descriptor, i64 {element.size}, ptr @pyopt.print.{name}"
        return f"\n  call void @pyopt.print_memref({arguments})"

    shape = """
  call void @pyopt.print_shape(ptr @pyopt.text.unranked, i64 %rank, ptr %descriptor)
  call i32 @putchar(i32 10)"""
    for symbol, body in (f"printMemref{name}", printing("unranked", "%rank")), (f"printMemrefShape{name}", shape):
        yield procedure(symbol, "i64 %rank, ptr %descriptor", body)
        yield procedure(f"_mlir_ciface_{symbol}", "ptr %memref", _UNPACK + body)
    for rank in range(5):
        yield procedure(f"_mlir_ciface_printMemref{rank}d{name}", "ptr %descriptor", printing("empty", str(rank)))


def _verifiers(name: str, element: Element) -> Iterator[str]:
    differs = "@pyopt.bytes_differ"
    if element.tolerance:
        differs = f"@pyopt.differs.{name}"
        (load_a, a), (load_b, b) = _parts(name, element, "%a"), _parts(name, element, "%b")
        yield f"""define internal i64 {differs}(ptr %a, ptr %b, i64 %bytes) {{{load_a}{load_b}
  %first = call i64 @pyopt.floats_differ(double {a[0]}, double {b[0]}, double {element.tolerance})
  %last = call i64 @pyopt.floats_differ(double {a[-1]}, double {b[-1]}, double {element.tolerance})
  %either = or i64 %first, %last
  ret i64 %either
}}"""
    yield f"""define i64 @_mlir_ciface_verifyMemRef{name}(ptr %actual, ptr %expected) {{
  %count = call i64 @pyopt.count_differences(ptr %actual, ptr %expected, i64 {element.size}, ptr {differs})
  ret i64 %count
}}"""
    yield f"""define i64 @verifyMemRef{name}(i64 %a.rank, ptr %a.descriptor, i64 %b.rank, ptr %b.descriptor) {{\
{_pack("%a")}{_pack("%b")}
  %count = call i64 @_mlir_ciface_verifyMemRef{name}(ptr %a, ptr %b)
  ret i64 %count
}}"""


def _pack(memref: str) -> str:
    """Code that puts the two parts of an unranked memref on the stack."""
    return f"""
  {memref} = alloca {{ i64, ptr }}
  store i64 {memref}.rank, ptr {memref}
  {memref}.second = getelementptr {{ i64, ptr }}, ptr {memref}, i64 0, i32 1
  store ptr {memref}.descriptor, ptr {memref}.second"""
