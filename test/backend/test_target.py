import pytest

from pyopt.ir import Error
from pyopt.passes.target import Target


@pytest.mark.parametrize(
    ("triple", "cpu", "features", "bits", "registers", "fma", "scalable", "masked"),
    [
        ("x86_64", None, None, 128, 16, False, False, False),
        ("x86_64", "x86-64-v3", None, 256, 16, True, False, True),
        ("x86_64-linux-gnu", "skylake-avx512", None, 512, 32, True, False, True),
        ("x86_64", "x86-64-v4", "-avx512f", 256, 16, True, False, True),
        ("arm64-apple-darwin", "apple-m1", None, 128, 32, True, False, False),
        ("aarch64", "neoverse-v1", None, 128, 32, True, True, True),
        ("riscv64", None, None, 128, 32, True, False, False),
        ("riscv64", None, "v,zvl256b", 256, 32, True, True, True),
    ],
)
def test_facts(triple, cpu, features, bits, registers, fma, scalable, masked):
    target = Target.resolve(triple, cpu, features)
    assert (target.vector_bits, target.vector_registers) == (bits, registers)
    assert (target.has_fma, target.has_scalable_vectors, target.has_masked_memory) == (fma, scalable, masked)


def test_host():
    host = Target.resolve()
    assert host.is_host
    assert host == Target.resolve(None, "native", None)
    assert 0 < host.l1_bytes <= host.l2_bytes


@pytest.mark.parametrize(
    ("triple", "cpu", "features", "message"),
    [
        ("arch64", None, None, "unknown target 'arch64'.*did you mean 'aarch64'"),
        ("x86_64-plan9", None, None, "unknown operating system"),
        ("x86_64", "skylak", None, "unknown CPU 'skylak'.*did you mean 'skylake'"),
        ("aarch64", "skylake", None, "unknown CPU 'skylake'"),
        ("x86_64", None, "+avx512", "unknown feature 'avx512'.*did you mean"),
        ("x86_64", "i386", None, "cannot generate code"),
        ("x86_64", None, "-sse2", "cannot generate code"),
    ],
)
def test_refused(triple, cpu, features, message):
    with pytest.raises(Error, match=message):
        Target.resolve(triple, cpu, features)
