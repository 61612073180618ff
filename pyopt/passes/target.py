"""The machine that code is generated for: its name for LLVM, and the facts that tuning depends on."""

import re
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from pyopt.ir.diagnostics import Error, suggestion
from pyopt.passes.base import Settings

KIB = 1024
MIB = 1024 * KIB
LINE_BYTES = 64
"""Of a cache line. No vector is wider, so a buffer that is aligned to this has none across two lines."""


class _Baseline(NamedTuple):
    """What an architecture's triple means when nothing more is said."""

    cpu: str
    features: str


_BASELINES = {
    "x86_64": _Baseline("x86-64", ""),
    "aarch64": _Baseline("generic", "+neon"),
    "riscv64": _Baseline("generic-rv64", "+m,+a,+f,+d,+c"),
}
_SPELLINGS = {"x86-64": "x86_64", "amd64": "x86_64", "arm64": "aarch64"}
_SYSTEMS = ("linux", "darwin", "macos", "freebsd", "netbsd", "openbsd", "windows", "none")

# Each extension that matters to tuning, and how it shows in the assembly of `_PROBE`.
_EVIDENCE = {
    "x86_64": {"avx512f": r"%zmm", "avx2": r"vp\w+\s.*%[yz]mm", "avx": r"%[yz]mm", "fma": r"vfmadd\d"},
    "aarch64": {"sve": r"\bz\d+\.s"},
    "riscv64": {"v": r"vfm(?:acc|add)\.vv"},
}
# Those that bring dot products, which LLVM uses only when it is asked for them by name.
_ON_REQUEST = {
    "x86_64": ("sse2", "avx512bw", "avxvnni", "avx512vnni", "avx512bf16"),
    "aarch64": ("dotprod", "i8mm", "bf16"),
    "riscv64": (),
}
_PROBE = """
define double @probe(ptr %floats, ptr %integers, double %x) ATTRIBUTES {
  %a = load <16 x float>, ptr %floats
  %b = call <16 x float> @llvm.fmuladd.v16f32(<16 x float> %a, <16 x float> %a, <16 x float> %a)
  store <16 x float> %b, ptr %floats
  %i = load <16 x i32>, ptr %integers
  %j = add <16 x i32> %i, %i
  store <16 x i32> %j, ptr %integers
  %y = fadd double %x, %x
  ret double %y
}
"""


class Target(NamedTuple):
    """A triple, a CPU and its features. Get one from `Target.resolve`."""

    triple: str
    cpu: str
    features: str  # as LLVM spells them: "+avx2,-fma"
    architecture: str  # "x86_64", "aarch64" or "riscv64"
    is_host: bool  # whether the architecture and the operating system are this machine's
    extensions: frozenset[str]  # those of `_EVIDENCE` and `_ON_REQUEST` that it has
    vector_bits: int  # of one register; for scalable vectors, the least that the target guarantees
    l1_bytes: int
    l2_bytes: int
    l3_bytes: int

    @staticmethod
    def resolve(triple: str | None = None, cpu: str | None = None, features: str | None = None) -> "Target":
        """The target of that description. With no triple and no CPU it is this machine, plus `features`."""
        return _resolve(triple or None, cpu or None, features or None)

    @staticmethod
    def of(settings: Settings) -> "Target":
        return Target.resolve(settings.target, settings.cpu, settings.features)

    @property
    def vector_registers(self) -> int:
        return 16 if self.architecture == "x86_64" and "avx512f" not in self.extensions else 32

    @property
    def has_fma(self) -> bool:
        return self.architecture != "x86_64" or "fma" in self.extensions

    @property
    def has_scalable_vectors(self) -> bool:
        return not self.extensions.isdisjoint(("sve", "v"))

    @property
    def has_masked_memory(self) -> bool:
        """Whether a masked load or store of a vector is one instruction."""
        return not self.extensions.isdisjoint(("avx", "sve", "v"))

    @property
    def abi(self) -> str:
        """The name of the calling convention, where the triple does not imply it."""
        return _abi(self.triple)


@cache
def _resolve(triple: str | None, cpu: str | None, features: str | None) -> Target:
    import llvmlite.binding as llvm

    host = _full_triple(llvm.get_process_triple())
    full_triple = _full_triple(triple) if triple else host
    architecture = full_triple.split("-")[0]
    is_host = _platform(full_triple) == _platform(host)
    is_native = cpu in ("native", "host") or not (cpu or triple)
    if is_native and not is_host:
        raise Error(f"'--cpu={cpu}' is this machine's CPU, which is not one for '{full_triple}'")
    if is_native:
        cpu, implied = str(llvm.get_host_cpu_name()), str(llvm.get_host_cpu_features().flatten())
    elif cpu and not cpu.startswith("generic"):
        implied = ""
    else:
        cpu, implied = _BASELINES[architecture]
    words = [word if word[0] in "+-" else f"+{word}" for word in (features or "").replace(",", " ").split()]
    all_features = ",".join(filter(None, [implied, *words]))

    signs = _EVIDENCE[architecture]
    if is_native and not words and architecture == "x86_64":  # Elsewhere, the system tells of only some features.
        assembly = ""
        extensions = frozenset(
            name for name in (*signs, *_ON_REQUEST[architecture]) if f"+{name}" in implied.split(",")
        )
    else:
        assembly, on_request = _probe(full_triple, cpu, all_features)
        extensions = frozenset([*on_request, *(name for name, sign in signs.items() if re.search(sign, assembly))])
    if architecture == "x86_64":
        vector_bits = 512 if "avx512f" in extensions else 256 if "avx" in extensions else 128
    else:
        vector_bits = max(map(int, ["128", *re.findall(r"zvl(\d+)b", assembly)]))
    caches = {1: 32 * KIB, 2: 1 * MIB if vector_bits >= 512 else 512 * KIB, 3: 8 * MIB}
    if is_native:
        caches |= _host_caches()
    return Target(
        full_triple, cpu, all_features, architecture, is_host, extensions, vector_bits, caches[1], caches[2], caches[3]
    )


def _full_triple(triple: str) -> str:
    """Fills in the parts that people leave out: `aarch64` and `aarch64-linux-gnu` are `aarch64-unknown-linux-gnu`."""
    first, *rest = re.sub("^x86-64", "x86_64", triple).split("-")
    architecture = _SPELLINGS.get(first, first)
    if architecture not in _BASELINES:
        known = ", ".join(_BASELINES)
        raise Error(f"unknown target '{triple}': the architectures are {known}{suggestion(first, _BASELINES)}")
    if not rest:
        rest = ["linux", "gnu"]
    if rest[0].startswith(_SYSTEMS):
        rest.insert(0, "unknown")
    if len(rest) < 2 or not rest[1].startswith((*_SYSTEMS, "unknown", "elf")) or not re.fullmatch(r"[\w.-]+", triple):
        raise Error(f"unknown operating system in target '{triple}'; a triple looks like '{architecture}-linux-gnu'")
    return "-".join([architecture, *rest])


def _platform(triple: str) -> tuple[str, str]:
    architecture, _, system, *_ = triple.split("-")
    return architecture, system.rstrip("0123456789.")


def _abi(triple: str) -> str:
    return "lp64d" if triple.startswith("riscv64") else ""


def _probe(triple: str, cpu: str, features: str) -> tuple[str, list[str]]:
    """The assembly of `_PROBE`, and the target's features of `_ON_REQUEST`.

    They tell what any CPU that LLVM knows can do, so that no table of CPUs is needed.
    """
    from pyopt.passes.child import in_child

    outcome = in_child(partial(_ask_llvm, triple, cpu, features))
    if outcome.value is not None and not outcome.errors:
        return outcome.value
    listing = in_child(partial(_compile_probe, triple, "help", "")).errors
    cpus, _, all_features = listing.partition("Available features")
    for kind, given, text in (("CPU", [cpu], cpus), ("feature", re.findall(r"[-+]([^,]*)", features), all_features)):
        known = re.findall(r"^  (\S+) +- ", text, re.MULTILINE)
        for name in given:
            if name not in known and (name.endswith("help") or re.search(f"'[-+]?{re.escape(name)}'", outcome.errors)):
                advice = suggestion(name, known) or f"; the {kind}s are {', '.join(known)}"
                raise Error(f"unknown {kind} '{name}' for target '{triple}'{advice}")
    reason = outcome.errors.strip().partition("\n")[0].rpartition(": ")[2]
    raise Error(f"cannot generate code for '{triple}' with CPU '{cpu}' and these features: {reason}")


def _ask_llvm(triple: str, cpu: str, features: str) -> tuple[str, list[str]]:
    names = _ON_REQUEST[triple.split("-")[0]]
    return _compile_probe(triple, cpu, features), implied_features(triple, cpu, features, names)


def _compile_probe(triple: str, cpu: str, features: str) -> str:
    import llvmlite.binding as llvm

    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(triple).create_target_machine(cpu, features, abiname=_abi(triple))
    # SVE is used for vectors of a fixed length only once its registers are known to be wider than NEON's.
    module = llvm.parse_assembly(_PROBE.replace("ATTRIBUTES", "vscale_range(2,2)" if "aarch64" in triple else ""))
    module.triple = triple
    return str(machine.emit_assembly(module))


def implied_features(triple: str, cpu: str, features: str, names: Sequence[str]) -> list[str]:
    """Those of `names` that such a target has. LLVM may abort, so call this in a child process.

    llvmlite cannot list them, but LLVM inlines a function only into one that has all of its features.
    """
    import llvmlite.binding as llvm

    def attributes(*more: str) -> str:
        return f'"target-cpu"="{cpu}" "target-features"="{",".join(filter(None, [features, *more]))}"'

    functions = [
        f"define i64 @needs.{at}(ptr %p) {attributes(f'+{name}')} {{\n  %x = load i64, ptr %p\n  ret i64 %x\n}}\n"
        f"define i64 @calls.{at}(ptr %p) {attributes()} {{\n  %x = call i64 @needs.{at}(ptr %p)\n  ret i64 %x\n}}\n"
        for at, name in enumerate(names)
    ]
    llvm.initialize_all_targets()
    module = llvm.parse_assembly(f'target triple = "{triple}"\n' + "".join(functions))
    machine = llvm.Target.from_triple(triple).create_target_machine(cpu, features, abiname=_abi(triple))
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1))
    builder.getModulePassManager().run(module, builder)
    return [name for at, name in enumerate(names) if "@needs." not in str(module.get_function(f"calls.{at}"))]


def _host_caches() -> dict[int, int]:
    """The bytes of each level of data cache, as far as the system tells."""
    sizes = {}
    for index in range(5):
        try:
            kind, level, size = (_cache_fact(index, name) for name in ("type", "level", "size"))
            if kind != "Instruction" and (kibibytes := int(size.removesuffix("K"))):
                sizes[int(level)] = kibibytes * KIB
        except (OSError, ValueError):
            continue
    return sizes


def _cache_fact(index: int, name: str) -> str:
    with open(f"/sys/devices/system/cpu/cpu0/cache/index{index}/{name}") as file:
        return file.read().strip()
