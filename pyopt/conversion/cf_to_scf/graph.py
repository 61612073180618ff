"""A graph of control flow in which values are variables, so that edges can be rerouted without regard to dominance."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pyopt.ir import Block, Value, i32

Variables = dict[Value, None]
"""An ordered set. A variable that the graph adds is a value that nothing defines."""


class Edge:
    def __init__(self, target: Node, assignments: Iterable[tuple[Value, Value | int]] = ()) -> None:
        self.target, self.assignments = target, dict(assignments)
        target.entries += 1

    def reroute(self, target: Node, assignments: Iterable[tuple[Value, int]]) -> None:
        self.target.entries -= 1
        self.target = target
        target.entries += 1
        self.assignments.update(assignments)


class Node:
    """Runs a block or a loop, if it has one. Then it takes the edge that the block's branch or `selector` picks."""

    def __init__(self, live: Iterable[Value], block: Block | None = None) -> None:
        self.live: Variables = dict.fromkeys(live)
        """What may be needed from here on."""
        self.block = block
        self.loop: Loop | None = None
        self.selector: Value | None = None
        self.edges: list[Edge] = []
        self.entries = 0


class Loop(NamedTuple):
    """Runs from `entry` to `latch`, and again while `repeats` is not 0."""

    entry: Edge
    latch: Node
    carried: list[Value]
    repeats: Value


def _dispatch(edges: Sequence[Edge]) -> Node:
    """Leads the edges through one node, which sends each on to its target."""
    targets = list(dict.fromkeys(edge.target for edge in edges))
    node = Node(value for target in targets for value in target.live)
    if len(targets) > 1:
        node.selector = Value(i32)
        node.live[node.selector] = None
    numbers = {target: at for at, target in enumerate(targets)}
    for edge in edges:
        edge.reroute(node, [(node.selector, numbers[edge.target])] if node.selector else [])
    node.edges = list(map(Edge, targets))
    return node


def meeting_point(branch: Node, end: Node) -> Node:
    """Where all ways from a node come together. Each node before that can be reached by only one of its edges."""
    leaving: list[Edge] = []
    for first in branch.edges:
        arrived: dict[Node, list[Edge]] = {}
        pending = [first]
        while pending:
            edge = pending.pop()
            arrived.setdefault(node := edge.target, []).append(edge)
            if node is not end and len(arrived[node]) == node.entries:
                del arrived[node]
                pending += reversed(node.edges)
        leaving += [edge for edges in arrived.values() for edge in edges]
    targets = {edge.target for edge in leaving}
    if len(targets) == 1 and (len(leaving) == leaving[0].target.entries or end in targets):
        return leaving[0].target
    return _dispatch(leaving)


def _cycles(start: Node) -> Iterator[list[Node]]:
    """The strongly connected sets of nodes that have an edge inside, by Tarjan's method without recursion."""
    numbers, lows, stack = {start: 0}, {start: 0}, [start]
    path = [(start, iter(start.edges), 0)]
    while path:
        node, edges, height = path[-1]
        if (edge := next(edges, None)) is None:
            path.pop()
            if path:
                lows[path[-1][0]] = min(lows[path[-1][0]], lows[node])
            if lows[node] == numbers[node]:
                members, stack = stack[height:], stack[:height]
                for member in members:
                    del lows[member]
                if len(members) > 1 or any(each.target is node for each in node.edges):
                    yield members
        elif edge.target not in numbers:
            numbers[edge.target] = lows[edge.target] = len(numbers)
            path.append((edge.target, iter(edge.target.edges), len(stack)))
            stack.append(edge.target)
        elif edge.target in lows:
            lows[node] = min(lows[node], numbers[edge.target])


def enclose_loops(entry: Edge, never: Node) -> None:
    """Makes one node of each outermost loop after an edge. A loop that cannot end gets an edge to `never`."""
    cycles = list(_cycles(entry.target))
    incoming: dict[Node, list[tuple[Node | None, Edge]]] = {entry.target: [(None, entry)]}
    pending = [entry.target]
    while pending and cycles:
        node = pending.pop()
        for edge in node.edges:
            if edge.target not in incoming:
                pending.append(edge.target)
            incoming.setdefault(edge.target, []).append((node, edge))
    for members in cycles:  # Later ones come first, so the edges into each are still as they were found.
        inside = set(members)
        entering = [edge for node in members for source, edge in incoming[node] if source not in inside]
        _enclose(members, entering, never)


def _enclose(members: Sequence[Node], entering: Sequence[Edge], never: Node) -> None:
    heads, inside = {edge.target for edge in entering}, set(members)
    edges = [edge for node in members for edge in node.edges]
    repeating, leaving = [x for x in edges if x.target in heads], [x for x in edges if x.target not in inside]
    head, tail = _dispatch([*entering, *repeating]), _dispatch(leaving or [Edge(never)])
    assigned = {value for edge in edges for value in edge.assignments}
    assigned.update(result for node in members if node.block for op in node.block for result in op.results)
    carried = [value for value in {**head.live, **tail.live} if value in assigned]
    repeats = Value(i32)
    latch, whole = Node([*head.live, *tail.live, repeats]), Node(head.live)
    for edge in (*repeating, *leaving):
        edge.reroute(latch, [(repeats, int(edge.target is head))])
    for edge in entering:
        edge.reroute(whole, [])
    tail.entries = 0
    whole.loop, whole.edges = Loop(Edge(head), latch, carried, repeats), [Edge(tail)]
