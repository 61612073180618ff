"""Takes the functions of a module through the analysis, each after those that it calls."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from pyopt.analysis.control_flow import exits
from pyopt.dialects import func
from pyopt.ir import Operation, is_tensor
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.in_place import annotations as notes
from pyopt.transforms.bufferize.in_place.analysis import OneShotAnalysis
from pyopt.transforms.bufferize.in_place.boundaries import convention_of
from pyopt.transforms.bufferize.in_place.copies import Copy, insert_copies, needed_copies
from pyopt.transforms.bufferize.in_place.graph import TensorGraph
from pyopt.transforms.bufferize.sharing import tensor_uses


def analyze(graph: TensorGraph, converter: Converter) -> OneShotAnalysis | None:
    """None for what is not to be analyzed. Tells the callers of a function what they may rely on."""
    root, options, conventions = graph.root, converter.options, converter.conventions
    is_skipped = isinstance(root, func.FuncOp) and root.sym_name in options.unanalyzed_functions
    analysis = None if options.copy_before_write or is_skipped else OneShotAnalysis(graph, options).run()
    converter.decisions.update(analysis.in_place.values() if analysis else ())
    if isinstance(root, func.FuncOp) and not root.is_declaration:
        if analysis is None:
            conventions.of(root).read_only = {at for at, type in enumerate(root.return_types) if is_tensor(type)}
        elif root not in conventions.recursive:
            conventions.record(root, convention_of(root, analysis))
        elif root not in conventions.fixed:
            conventions.of(root).read_only = convention_of(root, analysis).read_only
    return analysis


def _copied_returns(graph: TensorGraph, analysis: OneShotAnalysis | None) -> Iterator[Copy]:
    """Callers that know nothing of a function may write to what it returns."""
    for end in exits(graph.root):
        yield from (Copy(use) for use in tensor_uses(end) if not (analysis and analysis.sets[use.value].is_writable))


def bufferize_in_place(root: Operation, converter: Converter) -> None:
    graph = TensorGraph(root, converter.conventions, converter.is_known)
    analysis = analyze(graph, converter)
    copies = list(needed_copies(graph, analysis))
    if root in converter.conventions.fixed and converter.is_known(root) and not converter.options.copy_before_write:
        copies += _copied_returns(graph, analysis)
    if graph.ops:
        converter.types.infer(root)
    if copies:
        insert_copies(copies, converter.types)
        converter.types.infer(root)
    converter.run(root)


def annotate_decisions(converter: Converter) -> None:
    options, conventions, conflict_ids, refusal_ids = converter.options, converter.conventions, count(), count()
    for scope in converter.scopes:
        graph = TensorGraph(scope, conventions, converter.is_known)
        if (analysis := analyze(graph, converter)) is None:
            continue
        notes.annotate_operands(analysis)
        if options.dump_alias_sets:
            notes.annotate_alias_sets(analysis)
        if options.print_conflicts:
            notes.annotate_conflicts(analysis, conflict_ids, refusal_ids)
        if isinstance(scope, func.FuncOp) and converter.is_known(scope) and scope not in conventions.recursive:
            notes.annotate_function(scope, conventions.of(scope))
