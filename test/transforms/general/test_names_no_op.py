"""The linter keeps dialects out of these files' imports. This keeps them out of their strings."""

import ast
from pathlib import Path

import pytest

import pyopt
from pyopt.define import registry

PACKAGE = Path(pyopt.__file__).parent
FILES = [path for folder in ("transforms/general", "analysis", "rewrite") for path in (PACKAGE / folder).glob("*.py")]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_generic_code_names_no_op_and_no_dialect(path):
    strings = {node.value for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Constant)}
    names = {*registry.all_ops(), *registry.DIALECTS, *(f"{dialect}." for dialect in registry.DIALECTS)}
    assert not strings & names
