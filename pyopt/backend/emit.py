"""What `--emit` writes."""

from pyopt.backend.codegen import Product, generate, link_shared
from pyopt.backend.header import write_header
from pyopt.backend.lowering import lower
from pyopt.backend.object_files import Chunks, filled
from pyopt.backend.translate import translate
from pyopt.ir.diagnostics import Error
from pyopt.ir.operation import Operation
from pyopt.passes.base import Settings
from pyopt.passes.target import Target

_PRODUCTS: dict[str, Product] = {"llvm": "llvm", "asm": "asm", "obj": "obj", "shared": "obj"}


def emit(module: Operation, kind: str, settings: Settings) -> bytes:
    """LLVM IR, assembly, an object file, a shared library or a C header. All but the last lower `module` in place."""
    return b"".join(emit_chunks(module, kind, settings))


def emit_chunks(module: Operation, kind: str, settings: Settings) -> Chunks:
    if kind == "header":
        return [write_header(module).encode("utf-8", "surrogateescape")]
    if kind not in _PRODUCTS:
        raise Error(f"cannot emit '{kind}'; the kinds are {', '.join(_PRODUCTS)} and header")
    target = Target.of(settings)
    lower(module, settings)
    unit = translate(module, target, spells_weights=_PRODUCTS[kind] != "obj")
    code = generate(unit.text(), _PRODUCTS[kind], target, settings.optimization, module.loc)
    chunks = filled(code, unit.weights, target)
    return [link_shared(chunks, target)] if kind == "shared" else chunks
