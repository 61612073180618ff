"""Named sequences from other files: the pass that loads them, and how they are linked with a script."""

from __future__ import annotations

from itertools import count
from pathlib import Path
from weakref import WeakKeyDictionary

from pyopt.dialects import transform
from pyopt.dialects.builtin import ModuleOp
from pyopt.dialects.common.functions import FunctionLike
from pyopt.ir import UNIT, Block, DictAttr, Error, Operation, StringAttr, Symbols, verify
from pyopt.ir.symbols import redirect_references, symbol_name, visibility
from pyopt.older.reading import ReadOptions, read_module
from pyopt.passes.base import Option, Pass
from pyopt.passes.manager import PassManager
from pyopt.syntax.inputs import read_input


class Library:
    """What has been loaded for the passes that follow on one program."""

    def __init__(self, program: Operation) -> None:
        self.program = program
        self.module = ModuleOp(body=Block(), attrs={"transform.with_named_sequence": UNIT}, loc=program.loc)
        self._loaded: dict[Path, Operation] = {}
        self._linked: dict[Operation, int] = {}

    def load(self, path: Path, user: Operation) -> None:
        if path.resolve() not in self._loaded:
            self._loaded[path.resolve()] = module = _read(path, user)
            link(self.module, module.clone())

    def link_into(self, script: Operation) -> None:
        """Gives a script's module the library's symbols, but none twice."""
        if script is not self.module and self._linked.get(script, 0) < len(self._loaded):
            modules = list(self._loaded.values())[self._linked[script] :] if script in self._linked else [self.module]
            for module in modules:
                link(script, module.clone())
            self._linked[script] = len(self._loaded)


_LIBRARIES: WeakKeyDictionary[PassManager, Library] = WeakKeyDictionary()


def library_for(op: Operation, manager: PassManager) -> Library:
    """It ends with the manager, or when that turns to another program."""
    *_, program = op, *op.ancestors()
    if manager not in _LIBRARIES or _LIBRARIES[manager].program is not program:
        _LIBRARIES[manager] = Library(program)
    return _LIBRARIES[manager]


class PreloadLibrary(Pass, name="transform-preload-library"):
    """Load named sequences from files, for `-transform-interpreter` to use."""

    transform_library_paths = Option[tuple[str, ...]]((), "The files, or folders of .mlir and .mlirbc files")

    def run(self, op: Operation) -> None:
        library = library_for(op, self.manager)
        for name in self.transform_library_paths:
            for path in _files_at(Path(name), op):
                library.load(path, op)


def _files_at(path: Path, user: Operation) -> list[Path]:
    try:
        if path.is_dir():
            return sorted(each for each in path.iterdir() if each.suffix in (".mlir", ".mlirbc") and each.is_file())
        if path.exists():
            return [path]
    except OSError as fault:
        raise Error(f"cannot open the library '{path}': {fault.strerror}", user.loc) from None
    raise Error(f"cannot find the library '{path}'", user.loc)


def _read(path: Path, user: Operation) -> Operation:
    try:
        with path.open("rb") as file:
            source = read_input(file, str(path))
    except OSError as fault:
        raise Error(f"cannot open the library '{path}': {fault.strerror}", user.loc) from None
    return read_module(source, ReadOptions(allow_unregistered=True)).module


# Linking


def link(target: Operation, other: Operation) -> None:
    """Moves the ops of one module to the end of another, where each declaration gives way to its definition.

    MLIR: mergeSymbolsInto.
    """
    _rename_clashes(target, other)
    table, body = Symbols().table(target), target.regions[0].entry
    for op in other.regions[0].entry:
        body.insert(op.detach())
        if namesake := table.get(symbol_name(op) or ""):
            declaration, kept = (op, namesake) if _is_satisfied_by(op, namesake) else (namesake, op)
            _absorb(kept, declaration)
    verify(target)


def _is_satisfied_by(declaration: Operation, other: Operation) -> bool:
    if not (
        isinstance(declaration, FunctionLike) and isinstance(other, FunctionLike) and type(other) is type(declaration)
    ):
        return False
    return declaration.is_declaration and (other.is_declaration or visibility(other) == "public")


def _rename_clashes(target: Operation, other: Operation) -> None:
    """A private symbol makes way for another of its name."""
    ours, theirs = Symbols().table(target), Symbols().table(other)
    taken, renamed = {*ours, *theirs}, dict[Operation, str]()
    for name, first in ours.items():
        second = theirs.get(name)
        if second is None or _is_satisfied_by(first, second) or _is_satisfied_by(second, first):
            continue
        private = next((each for each in (first, second) if visibility(each) == "private"), None)
        if private is None:
            raise Error(f"@{name} is public, and a library defines it too", first.loc).note(
                "the other definition", second.loc
            )
        renamed[private] = next(new for suffix in count() if (new := f"{name}_{suffix}") not in taken)
        taken.add(renamed[private])
    for module in (target, other) if renamed else ():
        redirect_references(module, renamed)
    for symbol, name in renamed.items():
        symbol.attrs["sym_name"] = StringAttr(name)


def _absorb(kept: Operation, declaration: Operation) -> None:
    """Erases the declaration. Where only it says whether an argument is consumed, that holds."""
    found, wanted = declaration.attrs["function_type"], kept.attrs["function_type"]
    if found is not wanted:
        error = Error(f"this declaration has the type '{found}', but its namesake has '{wanted}'", declaration.loc)
        raise error.note("the namesake", kept.loc)
    if isinstance(kept, transform.NamedSequenceOp) and isinstance(declaration, transform.NamedSequenceOp):
        attrs = []
        for at in range(len(kept.argument_types)):
            both = kept.is_annotated(at) and declaration.is_annotated(at)
            if both and kept.consumes_argument(at) != declaration.consumes_argument(at):
                message = f"this declaration and its namesake disagree on whether argument #{at} is consumed"
                raise Error(message, declaration.loc)
            attrs.append(declaration.argument_attrs(at) | kept.argument_attrs(at))
        kept.arg_attrs = list(map(DictAttr.of, attrs)) if any(attrs) else None
    declaration.erase()
