"""Who calls whom."""

import pyopt
from pyopt.analysis.call_graph import CallGraph


def function(name, *callees, visibility="private"):
    calls = "".join(f"call @{callee}() : () -> ()\n" for callee in callees)
    return f"func.func {visibility} @{name}() {{ {calls} return }}\n"


def names(functions):
    return [each.sym_name for each in functions]


def test_callees_come_first_and_each_cycle_is_cut():
    text = function("a", "b", "d") + function("b", "c") + function("c", "b", "d") + function("d") + function("e", "e")
    order = CallGraph(pyopt.parse(text)).callees_first()
    assert names(order.functions) == ["d", "c", "b", "a", "e"]
    assert sorted(names(order.reentered)) == ["b", "e"]


def test_all_callers_are_known_only_of_a_private_function_that_is_only_called():
    text = function("called") + function("taken") + function("open", "called", "taken", visibility="public")
    graph = CallGraph(pyopt.parse(text + "%f = func.constant @taken : () -> ()"))
    assert names(filter(graph.knows_all_callers, graph.calls)) == ["called"]


def test_a_chain_of_calls_may_be_long():
    text = "".join(function(f"f{at}", f"f{at + 1}") for at in range(3000)) + function("f3000")
    assert names(CallGraph(pyopt.parse(text)).callees_first().functions)[::3000] == ["f3000", "f0"]
