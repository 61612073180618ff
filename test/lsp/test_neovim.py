"""The set-up that docs/editors.md gives, in a real Neovim."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from lsp.editor_client import COMMAND

SESSION = """
local function wait(what, is_done) assert(vim.wait(120000, is_done, 20), what) end
local function lines() return vim.api.nvim_buf_get_lines(0, 0, -1, true) end
local function go_to(pattern) vim.fn.cursor(1, 1); assert(vim.fn.search(pattern) > 0) end
local seen = {}
local ok, fault = pcall(function()
  vim.cmd("edit a.mlir")
  wait("a diagnostic", function() return #vim.diagnostic.get(0) == 1 end)
  local found = vim.diagnostic.get(0)[1]
  seen.marked = lines()[found.lnum + 1]:sub(found.col + 1, found.end_col)
  vim.api.nvim_buf_set_text(0, found.lnum, found.col, found.lnum, found.end_col, { "%a" })
  wait("no diagnostic", function() return #vim.diagnostic.get(0) == 0 end)
  go_to("%b : i32")
  vim.lsp.buf.definition()
  wait("a jump", function() return vim.fn.line(".") == 2 end)
  vim.lsp.buf.rename("sum")
  wait("a rename", function() return lines()[3]:find("%%sum") ~= nil end)
  vim.cmd("write")
end)
seen.fault = not ok and fault or nil
vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
vim.cmd("qall!")
"""
TEXT = '\ufefffunc.func @f(%a: i32) -> i32 {\r\n  %s = arith.constant {s = "😀é"} 1 : i32 %b = arith.addi %s, %oops : i32\r\n  return %b : i32\r\n}\r\n'


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim")
def test_the_documented_set_up(tmp_path):
    version = re.search(r"v(\d+)\.(\d+)", subprocess.run(["nvim", "--version"], capture_output=True, text=True).stdout)
    newer, older = re.findall(r"(?s)```lua\n(.*?)```", (Path(__file__).parents[2] / "docs" / "editors.md").read_text())
    (tmp_path / "init.lua").write_text(newer if tuple(map(int, version.groups())) >= (0, 11) else older)
    (tmp_path / "session.lua").write_text(SESSION)
    (tmp_path / "a.mlir").write_bytes(TEXT.encode())
    (tmp_path / "pyopt-lsp").write_text(f"#!/bin/sh\nexec env -u XDG_CACHE_HOME {shlex.join(COMMAND)}\n")
    (tmp_path / "pyopt-lsp").chmod(0o755)
    homes = {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    environment = os.environ | homes | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    command = ["nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", "-c", "luafile session.lua"]
    subprocess.run(command, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, timeout=600, check=True)
    assert json.loads((tmp_path / "seen.json").read_text()) == {"marked": "%oops"}
    assert (tmp_path / "a.mlir").read_bytes().decode() == TEXT.replace("%oops", "%a").replace("%b", "%sum")
