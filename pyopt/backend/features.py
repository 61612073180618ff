"""Which instruction sets code for one CPU may use that another CPU lacks."""

import re
from functools import cache, partial

import llvmlite.binding as llvm

from pyopt.ir.diagnostics import Error
from pyopt.passes.child import in_child
from pyopt.passes.target import Target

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
    llvm.initialize_all_targets()
    present = _implied(host, names)
    return [name for name in _implied(target, names) if name not in present]


def _implied(target: Target, names: list[str]) -> list[str]:
    """Those of `names` that the target has.

    llvmlite cannot list them, but LLVM inlines a function only into one that has all of its features.
    """

    def attributes(*more: str) -> str:
        features = ",".join(filter(None, [target.features, *more]))
        return f'"target-cpu"="{target.cpu}" "target-features"="{features}"'

    functions = [
        f"define i64 @needs.{at}(ptr %p) {attributes(f'+{name}')} {{\n  %x = load i64, ptr %p\n  ret i64 %x\n}}\n"
        f"define i64 @calls.{at}(ptr %p) {attributes()} {{\n  %x = call i64 @needs.{at}(ptr %p)\n  ret i64 %x\n}}\n"
        for at, name in enumerate(names)
    ]
    module = llvm.parse_assembly(f'target triple = "{target.triple}"\n' + "".join(functions))
    machine = llvm.Target.from_triple(target.triple).create_target_machine(
        target.cpu, target.features, abiname=target.abi
    )
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1))
    builder.getModulePassManager().run(module, builder)
    return [name for at, name in enumerate(names) if "@needs." not in str(module.get_function(f"calls.{at}"))]
