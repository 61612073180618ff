"""Which instruction sets code for one CPU may use that another CPU lacks."""

import re
from functools import cache, partial

from pyopt.ir.diagnostics import Error
from pyopt.passes.child import in_child
from pyopt.passes.target import Target, implied_features

# LLVM never chooses these instructions by itself, and virtual machines often hide them from a CPU that has them.
_FOR_SYSTEMS = """cldemote clflushopt clwb clzero enqcmd fsgsbase hreset invpcid kl lwp movdir64b movdiri mwaitx pconfig
pku ptwrite rdpid rdpru rdrnd rdseed rtm serialize sgx shstk tsxldtrk uintr usermsr waitpkg wbnoinvd widekl xsave xsavec
xsaveopt xsaves""".split()  # noqa: SIM905
# On AArch64, LLVM asks the system about a few features and takes the rest from the CPU's name.
_UNREPORTED = {
    "aarch64": """bf16 complxnum cssc dotprod flagm fp16fml fptoint fullfp16 i8mm jsconv lse lse128 lse2 mops pauth rcpc
    rcpc-immo rcpc3 rdm sha3 sme sme2 sve sve2 sve2p1""".split()  # noqa: SIM905
}


@cache
def lacking_features(target: Target, host: Target) -> list[str]:
    """Those that `target` has, by its CPU's name or in its own list, and `host` has not. They share an architecture."""
    if (target.cpu, target.features) == (host.cpu, host.features):
        return []
    reported = re.findall(r"[-+]([^,]+)", host.features)  # The system tells of absent ones too.
    names = {*reported, *_UNREPORTED.get(host.architecture, ()), *target.extensions}.difference(_FOR_SYSTEMS)
    outcome = in_child(partial(_compare, target, host, sorted(names)))
    if outcome.value is None:
        raise Error(f"cannot tell whether this machine runs code for CPU '{target.cpu}': {outcome.errors.strip()}")
    return outcome.value


def _compare(target: Target, host: Target, names: list[str]) -> list[str]:
    wanted, present = (implied_features(each.triple, each.cpu, each.features, names) for each in (target, host))
    return [name for name in wanted if name not in present]
