"""Functions as LLVM IR: signatures, blocks and the edges between them."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from pyopt.backend.extension import handed_over, received
from pyopt.backend.instructions import Operands, instruction_text, parameter_attributes
from pyopt.backend.spelling import Untranslatable, is_verbatim, scalar_text, type_text
from pyopt.backend.translate_globals import literal_text
from pyopt.backend.unit import NO_UNROLLING, TUNED, quote
from pyopt.define import Branch
from pyopt.dialects import cf, llvm
from pyopt.dialects.common import functions
from pyopt.ir import ArrayAttr, Block, Operation, StringAttr, Value
from pyopt.ir.dominance import reverse_postorder

if TYPE_CHECKING:
    from pyopt.backend.translate import Translator

_FLAGS = {
    "no_inline": "noinline",
    "always_inline": "alwaysinline",
    "no_unwind": "nounwind",
    "will_return": "willreturn",
    "convergent": "convergent",
}
_PLAIN_ATTRIBUTES = (
    *("alwaysinline", "cold", "hot", "inlinehint", "minsize", "mustprogress", "nobuiltin", "nofree", "noinline"),
    *("norecurse", "noreturn", "nosync", "nounwind", "optnone", "optsize", "returns_twice", "uwtable", "willreturn"),
    *("convergent", "nocallback", "noduplicate", "nomerge", "noredzone"),
)


def function_text(op: llvm.LLVMFuncOp, name: str, translator: Translator) -> str:
    _require_fixed_vectors(type_text(op.function_type), translator)
    body = None if op.is_declaration else (_VerbatimBody if is_verbatim() else _Body)(op, translator)
    target, parameters = translator.unit.target, []
    for_parameter, for_result = (received, handed_over) if body else (handed_over, received)
    for at, type in enumerate(op.argument_types):
        attributes = parameter_attributes(for_parameter(type, op.argument_attrs(at), target))
        parameters.append(type_text(type) + attributes + (f" {body.names[op.entry.args[at]]}" if body else ""))
    result = op.function_type.result
    returns = parameter_attributes(for_result(result, op.result_attrs(0) if op.return_types else {}, target))
    convention = f" {op.calling_convention}" * (op.calling_convention != "ccc")
    head = f"{translator.linkage(op).strip()}{convention}{returns} {type_text(result)}".lstrip()
    signature = f"{head} {name}({', '.join(parameters + ['...'] * op.function_type.is_vararg)})"
    if body is None:
        return f"declare {signature}{_attributes(op)}"
    attributes = _attributes(op) + " nobuiltin" * translator.shadows_library(op)
    placement = (f" section {quote(op.section)}" if op.section else "") + (
        f" align {op.alignment}" if op.alignment else ""
    )
    return f"define {signature}{attributes}{' #0' * (not is_verbatim())}{placement} {{\n{body.text()}\n}}"


def _attributes(op: llvm.LLVMFuncOp) -> str:
    words = [word for key, word in _FLAGS.items() if key in op.attrs]
    words += [TUNED] * (functions.TUNED in op.attrs and op.no_inline and not op.passthrough and not is_verbatim())
    if is_verbatim():  # Otherwise the command line says how well to compile, and for what.
        words += ["optnone"] * ("optimize_none" in op.attrs)
        words += [f'"target-cpu"={quote(op.target_cpu)}'] if op.target_cpu else []
    for attr in op.passthrough or ():
        parts = attr.items if isinstance(attr, ArrayAttr) else (attr,)
        texts = [part.text for part in parts if isinstance(part, StringAttr)]
        if len(texts) != len(parts) or len(texts) not in (1, 2):
            raise Untranslatable("expects 'passthrough' to hold strings and pairs of strings")
        words.append(texts[0] if len(texts) == 1 and texts[0] in _PLAIN_ATTRIBUTES else "=".join(map(quote, texts)))
    return "".join(f" {word}" for word in words)


def _require_fixed_vectors(text: str, translator: Translator) -> None:
    target = translator.unit.target
    if ("<vscale x " in text or "@llvm.vscale(" in text) and not (target.has_scalable_vectors or is_verbatim()):
        raise Untranslatable(f"uses scalable vectors, which CPU '{target.cpu}' of '{target.triple}' does not have")


class _Body(Operands):
    """The blocks that can be reached, in an order that puts each value before its uses."""

    def __init__(self, function: llvm.LLVMFuncOp, translator: Translator) -> None:
        super().__init__(translator)
        self.blocks = reverse_postorder(function.body)
        self.labels = {block: f"b{at}" for at, block in enumerate(self.blocks)}
        self.incoming: dict[Block, list[tuple[str, list[Value]]]] = {block: [] for block in self.blocks}
        self.lines: list[str] = []
        self.starts: dict[Block, int] = {}
        """The first line of each."""
        self.count = 0
        for argument in function.entry.args:
            self.define(argument)

    def define(self, value: Value) -> str:
        name = self.names[value] = f"%{self.count}"
        self.count += 1
        return name

    def sources(self, block: Block) -> list[tuple[str, list[Value]]]:
        return self.incoming[block]

    def text(self) -> str:
        phis = []
        for block in self.blocks:
            self.starts[block] = len(self.lines)
            self.lines.append(f"{self.labels[block]}:")
            for argument in () if block.is_entry else block.args:
                phis.append((len(self.lines), block, argument))
                self.lines.append(f"  {self.define(argument)} = phi {type_text(argument.type)} ")
            for op in block:
                try:
                    self.operation(op)
                except Untranslatable as reason:
                    raise op.error(str(reason)) from None
        for line, block, argument in phis:
            sources = self.sources(block)
            self.lines[line] += ", ".join(
                [f"[ {self.names[values[argument.index]]}, %{label} ]" for label, values in sources]
            )
        return "\n".join(self.lines)

    def operation(self, op: Operation) -> None:
        if op.dialect != "llvm":
            raise Untranslatable("was not lowered to the llvm dialect, so no code can be generated for it")
        if op.successors:
            assert isinstance(op, Branch)
            self.branch(op)
        elif not op.operands and (literal := literal_text(op, self.translator)) is not None:
            _require_fixed_vectors(type_text(op.result.type), self.translator)
            self.names[op.result] = literal
        else:
            text = instruction_text(op, self)
            _require_fixed_vectors(text, self.translator)
            self.lines.append(f"  {self.define(op.results[0])} = {text}" if op.results else f"  {text}")

    def branch(self, op: Branch) -> None:
        here, labels, detours = self.labels[op.block], [], []
        visited: set[Block] = set()
        for at, successor in enumerate(op.successors):
            source, label = here, self.labels[successor]
            if (
                successor.args and successor in visited
            ):  # A phi tells its values apart only by the block they come from.
                source = f"{here}.{at}"
                detours.append(f"{source}:\n  br label %{label}")
                label = source
            visited.add(successor)
            self.incoming[successor].append((source, op.successor_operands(at)))
            labels.append(f"label %{label}")
        if isinstance(op, llvm.SwitchOp):
            type, cases = op.flag.type, zip(op.numbers, labels[1:])
            table = "".join(f"\n    {type_text(type)} {scalar_text(number, type)}, {label}" for number, label in cases)
            if len(set(op.numbers)) != len(labels) - 1:
                raise Untranslatable("has the same case twice")
            self.lines.append(f"  switch {self.typed(op.flag)}, {labels[0]} [{table}\n  ]")
        elif isinstance(op, llvm.CondBrOp):
            weights = "".join(f", i32 {weight}" for weight in op.branch_weights or ())
            profile = weights and f', !prof !{{!"branch_weights"{weights}}}'
            self.lines.append(f"  br {self.typed(op.condition)}, {', '.join(labels)}{profile}")
        else:
            self.lines.append(f"  br {labels[0]}{NO_UNROLLING * (cf.ROLLED in op.attrs and not is_verbatim())}")
        self.lines += detours


class _VerbatimBody(_Body):
    """Keeps the order of the blocks, so values have names: LLVM wants numbers to rise through the text."""

    def define(self, value: Value) -> str:
        name = self.names[value] = super().define(value).replace("%", "%v")
        return name

    def operation(self, op: Operation) -> None:
        constants = self.translator.constants
        if constants and constants.can_take(op):
            self.names[op.result] = constants.take(op, type_text(op.result.type), instruction_text(op, self))
            return
        lines = len(self.lines)
        super().operation(op)
        if constants and len(self.lines) == lines:
            constants.note_literal(op)

    def sources(self, block: Block) -> list[tuple[str, list[Value]]]:
        """The branch that was written last comes first, as from mlir-translate."""
        order = {self.labels.get(branch.block): at for at, branch in enumerate(block.uses)}
        return sorted(self.incoming[block], key=lambda source: -order[source[0].partition(".")[0]])

    def text(self) -> str:
        super().text()
        spans = dict(zip(self.blocks, pairwise([*self.starts.values(), len(self.lines)])))
        region = self.blocks[0].parent
        assert region is not None
        return "\n".join(line for block in region.blocks if block in spans for line in self.lines[slice(*spans[block])])
