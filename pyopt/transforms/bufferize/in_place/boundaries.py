"""What the callers of an analyzed function need to know of it. MLIR: FuncAnalysisState."""

from __future__ import annotations

from collections import defaultdict

from pyopt.analysis.control_flow import exits
from pyopt.dialects import func
from pyopt.ir import is_tensor
from pyopt.transforms.bufferize.conventions import Convention, stated_access
from pyopt.transforms.bufferize.flow import positions
from pyopt.transforms.bufferize.in_place.analysis import OneShotAnalysis


def convention_of(function: func.FuncOp, analysis: OneShotAnalysis) -> Convention:
    convention, args, sets = Convention(), function.entry.args, analysis.sets
    ends = [end for end in exits(function) if end in analysis.graph.timeline.end]
    arguments_in, results_in = defaultdict[int, list[int]](list), defaultdict[int, dict[int, None]](dict)
    for at in positions(args, is_tensor):
        arguments_in[id(sets[args[at]])].append(at)
        stated = stated_access(function, at) or ""
        if sets[args[at]].writes or "write" in stated:
            convention.written.add(at)
        if not analysis.graph.is_read(args[at]) and "read" not in stated:
            convention.unread.add(at)
    for at in positions(ends[0].operands, is_tensor) if ends else ():
        values = [end.operands[at] for end in ends]
        sources = sorted({source for value in values for source in arguments_in[id(sets[value])]})
        convention.sources[at] = sources
        for source in sources:
            if all(analysis.are_equivalent(value, args[source]) for value in values):
                convention.returned[at] = source
        for value in values:
            results_in[id(sets[value])][at] = None
        if not all(sets[value].is_writable for value in values):
            convention.read_only.add(at)
    convention.twins = [list(group) for group in results_in.values() if len(group) > 1]
    return convention
