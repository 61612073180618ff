"""Draws ops and the flow of their values, in Graphviz's language."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count, pairwise
from typing import NamedTuple

from pyopt.ir import ArrayAttr, Attribute, Block, DenseElements, Operation, Value
from pyopt.ir.dense import ElementsAttr
from pyopt.passes.base import Option, Pass
from pyopt.syntax.aliases import Spellings
from pyopt.syntax.naming import Names

_MOST_ELEMENTS = 16
_BREAK = r"\l"
"""Ends a line of a label, and aligns it to the left."""


class ViewOpGraph(Pass, name="view-op-graph"):
    """Print the ops as a graph for Graphviz's `dot`, on standard error."""

    max_label_len = Option(20, "Cut attributes and types after this many characters", least=0)
    print_attrs = Option(True, "Show attributes")
    print_control_flow_edges = Option(False, "Draw a dashed edge from each op to the next")
    print_data_flow_edges = Option(True, "Draw an edge from each value to its users")
    print_result_types = Option(True, "Show the types of results")

    def run(self, op: Operation) -> None:
        sys.stderr.write(_Graph(self, op).text())


class _Node(NamedTuple):
    """An op with regions is a cluster, and its node is an invisible one inside it, where edges can end."""

    name: str
    cluster: str | None = None


def _escaped(text: str, structure: str = "{}<>|") -> str:
    """For a quoted label. In that of a record, some characters would be taken for its structure."""
    shown = "".join(character if character.isprintable() else "?" for character in text)
    return re.sub(rf'[{structure}"\\]', r"\\\g<0>", shown).replace("&", "&amp;")


class _Graph:
    def __init__(self, options: ViewOpGraph, root: Operation) -> None:
        self.options, self.root = options, root
        printing = options.manager.print_options
        self.names = Names(root, printing.generic, printing.unique_names, printing.names_from_locations).values
        self.spellings = Spellings(False, printing, {})
        kinds = dict.fromkeys(op.name for op in root.walk(children_first=True))
        self.hues = {name: at / len(kinds) for at, name in enumerate(kinds)}
        self.lines: list[str] = []
        self.indent, self.numbers = "  ", count(1)
        self.sources: dict[Value, _Node] = {}
        self.control_edges: list[tuple[_Node, _Node]] = []
        self.uses: list[tuple[Value, _Node]] = []

    def text(self) -> str:
        self._op(self.root)
        if self.options.print_control_flow_edges:
            for first, second in self.control_edges:
                self._edge(first, second, "dashed")
        if self.options.print_data_flow_edges:
            for value, user in self.uses:
                if value in self.sources:
                    self._edge(self.sources[value], user, "solid", self._port(value))
        return "\n".join(["digraph G {", "  compound = true;", *self.lines, "}", ""])

    def _edge(self, source: _Node, target: _Node, style: str, port: str = "") -> None:
        tail = source.name + (f":res_{port}:s" if port and not source.cluster else "")
        head = target.name + (f":arg_{port}:n" if port and not target.cluster else "")
        ends = {"lhead": target.cluster, "ltail": source.cluster}
        clusters = "".join(f"{key} = {cluster}, " for key, cluster in ends.items() if cluster)
        self.lines.append(f"  {tail} -> {head}[{clusters}style = {style}];")

    def _node(self, attributes: str) -> _Node:
        node = _Node(f"v{next(self.numbers)}")
        self.lines.append(f"{self.indent}{node.name} [{attributes}];")
        return node

    @contextmanager
    def _cluster(self, label: str) -> Iterator[_Node]:
        outer, name = self.indent, f"cluster_{next(self.numbers)}"
        self.lines.append(f"{outer}subgraph {name} {{")
        self.indent += "  "
        anchor = self._node('label = " ", shape = plain')
        self.lines.append(f'{self.indent}label = "{label}";')
        yield anchor._replace(cluster=name)
        self.indent = outer
        self.lines.append(f"{outer}}}")

    def _op(self, op: Operation) -> _Node:
        if op.regions:
            types = self._cut(", ".join(self.spellings[type] for type in op.result_types))
            head = _escaped(op.name + f" : ({types})" * self.options.print_result_types, structure="")
            with self._cluster(head + _BREAK * self.options.print_attrs + self._attributes(op)) as node:
                for region in op.regions:
                    for block in region.blocks:
                        self._block(block)
        else:
            colour = f"{self.hues[op.name]:f} 0.3 0.95"
            node = self._node(f'fillcolor = "{colour}", label = "{self._record(op)}", shape = Mrecord, style = filled')
        self.uses += [(value, node) for value in op.operands]
        self.sources.update(dict.fromkeys(op.results, node))
        return node

    def _block(self, block: Block) -> None:
        with self._cluster(""):
            for argument in block.args:
                self.sources[argument] = self._node(f'label = "{self._definition(argument)}", shape = Mrecord')
            self.control_edges += pairwise(map(self._op, block))

    def _record(self, op: Operation) -> str:
        def row(fields: Iterable[str]) -> str:
            return (text := "|".join(fields)) and f"{{{text}}}"

        attributes = self._attributes(op)
        operands = row(f"<arg_{self._port(value)}> {_escaped(self.names[value])}" for value in op.operands)
        middle = _escaped(op.name) + _BREAK + (attributes and _BREAK + attributes)
        return row(filter(None, [operands, middle, row(map(self._definition, op.results))]))

    def _definition(self, value: Value) -> str:
        type = f" {_escaped(self._cut(self.spellings[value.type]))}" if self.options.print_result_types else ""
        return f"<res_{self._port(value)}> {_escaped(self.names[value])}{type}"

    def _port(self, value: Value) -> str:
        return re.sub(r"\W", "_", self.names[value][1:])

    def _attributes(self, op: Operation) -> str:
        shown = sorted(op.attrs.items()) if self.options.print_attrs else ()
        return "".join(_escaped(f"{key}: {self._attribute(attr)}") + _BREAK for key, attr in shown)

    def _attribute(self, attr: Attribute) -> str:
        if isinstance(attr, DenseElements) and attr.is_splat:
            return self.spellings[attr]
        if isinstance(attr, ElementsAttr) and attr.type.count > _MOST_ELEMENTS:
            return f"{'[' * attr.type.rank}...{']' * attr.type.rank} : {self.spellings[attr.type]}"
        if isinstance(attr, ArrayAttr) and len(attr.items) > _MOST_ELEMENTS:
            return "[...]"
        return self._cut(self.spellings[attr])

    def _cut(self, text: str) -> str:
        most = self.options.max_label_len
        return text if len(text) <= most else f"{text[:most]}..."
