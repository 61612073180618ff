"""Completion in bash, zsh and fish. The scripts hand the line to the command, so they never go out of date."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from pyopt.cli.parameters import Parameter
from pyopt.passes.registry import find_pass, pass_names
from pyopt.plugins import load_installed

if TYPE_CHECKING:
    from pyopt.cli.command import Command

_SCRIPTS = {
    "bash": r"""_FUNCTION() {
    local rest
    COMPREPLY=()
    while IFS= read -r rest; do
        COMPREPLY+=("$2$rest")
    done < <(COMMAND --completion=bash --complete="${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
    [[ ${COMPREPLY[0]} != *= ]] || compopt -o nospace
}
complete -o default -F _FUNCTION COMMAND
""",
    "zsh": r"""_FUNCTION() {
    local -a lines whole open
    lines=("${(@f)$(COMMAND --completion=zsh --complete="$words[CURRENT-1] ${(q)${(Q)PREFIX}}" 2>/dev/null)}")
    if [[ -z $lines ]]; then
        compset -P '-*='
        _files
        return
    fi
    compset -P '*[=,\(\{ ]'
    open=(${(M)lines:#[^:]##=:*})
    whole=(${lines:#[^:]##=:*})
    _describe value whole -- open -S ''
}
compdef _FUNCTION COMMAND
""",
    "fish": """function _FUNCTION
    COMMAND --completion=fish --complete=(commandline -cp | string collect) 2>/dev/null
end
complete -c COMMAND -a '(_FUNCTION)'
""",
}
_SEPARATORS = "=,({ "
"""Each of these starts a new name within a word."""

Candidates = dict[str, str]
"""Names, each with a description."""


def script(command: Command, shell: str) -> str:
    return _SCRIPTS[shell].replace("FUNCTION", command.name.replace("-", "_")).replace("COMMAND", command.name)


def complete(command: Command, shell: str, line: str) -> str:
    """What the script for `shell` reads, for the line up to the cursor. Without a candidate, it offers files."""
    previous, word = ["", *_words(line)][-2:]
    typed = word[max(map(word.rfind, _SEPARATORS)) + 1 :]
    found = {name: help for name, help in _candidates(command, previous, word).items() if name.startswith(typed)}
    if shell == "bash":
        lines = [name.removeprefix(typed) for name in found]
    elif shell == "fish":
        lines = [f"{word}{name.removeprefix(typed)}\t{help}" for name, help in found.items()]
    else:
        lines = [f"{name}:{help}" for name, help in found.items()]
    return "".join(f"{line}\n" for line in lines)


def _words(line: str) -> list[str]:
    """The last one is at the cursor. It may be empty, or inside a quotation that is still open."""
    for closing in ("", "'", '"'):
        with suppress(ValueError):
            *before, last = shlex.split(f"{line}_{closing}")
            return [*before, last[:-1]]
    return [""]


def _candidates(command: Command, previous: str, word: str) -> Candidates:
    waiting = command.by_name.get(previous.lstrip("-")) if previous.startswith("-") else None
    if waiting and waiting.metavar and waiting.implied is None:
        return _values(waiting, word)
    if not word.startswith("-"):
        return {}
    name, has_value, value = word.lstrip("-").partition("=")
    if has_value:
        if parameter := command.by_name.get(name):
            return _values(parameter, value)
        return _pass_options(name, value) if command.takes_passes else {}
    dashes, names = word[: len(word) - len(name)], dict[str, str]()
    for spelling, each in command.by_name.items():
        if not each.hidden:
            needs_value = each.metavar and each.implied is None and len(spelling) > 1
            names[spelling + "=" * bool(needs_value)] = each.help
    return {dashes + name: help for name, help in (names | (_passes() if command.takes_passes else {})).items()}


def _plain(names: Iterable[str]) -> Candidates:
    return dict.fromkeys(names, "")


def _passes() -> Candidates:
    load_installed()
    return _plain(pass_names())


def _values(parameter: Parameter, text: str) -> Candidates:
    if parameter.attribute == "pass_pipeline":
        if inside := re.search(r"([\w-]+)\{([^{}]*)$", text):
            return _pass_options(*inside.groups())
        return _plain(["builtin.module", "func.func", "any"]) | _passes()
    if parameter.metavar == "PASSES":
        return _passes()
    return _plain(parameter.choices if parameter.metavar else ("true", "false"))


def _pass_options(name: str, text: str) -> Candidates:
    kind = find_pass(name)
    options = kind.options if kind else {}
    key, has_value, _ = text.rpartition(" ")[2].partition("=")
    if not has_value:
        return {f"{key}=": option.help for key, option in options.items()}
    if key not in options:
        return {}
    return _plain(("true", "false") if isinstance(options[key].default, bool) else options[key].choices)
