"""`omp.parallel`, which starts a team of threads."""

from __future__ import annotations

from pyopt.define import I1, AnyRegion, Concurrent, Enum, Operands, OptionalOperand, OptionalProperty, Pure, Terminator
from pyopt.dialects.omp.attributes import ProcBindKindAttr
from pyopt.dialects.omp.clauses import INTEGER_LIKE, Construct, clause, keyword, spell_typed
from pyopt.dialects.omp.reductions import POINTER_LIKE
from pyopt.ir import i1
from pyopt.syntax import Node, Parser, Printer


class TerminatorOp(Terminator, Pure, name="omp.terminator"):
    """Ends a thread's run of a region."""

    format = "attr-dict"


class ParallelOp(Construct, Concurrent, name="omp.parallel"):
    """Has each thread of a new team run its region, and waits for them. With a false `if_expr` there is one."""

    allocate_vars = Operands()
    allocator_vars = Operands()
    if_expr = OptionalOperand(I1)
    num_threads = OptionalOperand(INTEGER_LIKE)
    private_vars = Operands()
    reduction_vars = Operands(POINTER_LIKE)
    proc_bind_kind = OptionalProperty(Enum(ProcBindKindAttr))
    region = AnyRegion()

    rule = "_omp_parallel"

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> ParallelOp:
        condition, count, binding = (clause(node, name) for name in ("if", "num_threads", "proc_bind"))
        return cls(
            if_expr=condition and parser.value(condition.children[0], i1),
            num_threads=count and parser.value(*count.children),
            proc_bind_kind=binding and keyword(binding.children[0], ProcBindKindAttr, binding),
            region=node.regions[0],
            **cls.read_shared(node, parser),
        )

    def print(self, printer: Printer) -> str:
        clauses = {
            "if": printer.value(self.if_expr) if self.if_expr else None,
            "num_threads": spell_typed(printer, self.num_threads) if self.num_threads else None,
            "proc_bind": self.proc_bind_kind,
        }
        return self.print_around(printer, clauses, ["proc_bind_kind"])
