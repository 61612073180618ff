import gc
import resource
import sys
import threading
import tracemalloc

import numpy as np
import pytest

import pyopt
from pyopt.backend.bridge import READS_UNALIGNED
from pyopt.ir import Error

TEXT = """
!any = memref<?x?xi32, strided<[?, ?], offset: ?>>
!padded = memref<2x2xi32, strided<[5, 2], offset: 3>>
memref.global constant @primes : memref<3xi32> = dense<[2, 3, 5]>

func.func @add(%a: tensor<2x?xf32>, %b: tensor<2x?xf32>) -> tensor<2x?xf32> {
  %sum = linalg.add ins(%a, %b : tensor<2x?xf32>, tensor<2x?xf32>) outs(%a : tensor<2x?xf32>) -> tensor<2x?xf32>
  return %sum : tensor<2x?xf32>
}
func.func @twice(%t: tensor<?xf64>) -> (tensor<?xf64>, tensor<?xf64>) {
  return %t, %t : tensor<?xf64>, tensor<?xf64>
}
func.func @with_size(%t: tensor<?xf64>) -> (tensor<?xf64>, index) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?xf64>
  return %t, %n : tensor<?xf64>, index
}
func.func @set(%m: memref<?x?xi32>, %x: i32) {
  %c1 = arith.constant 1 : index
  memref.store %x, %m[%c1, %c1] : memref<?x?xi32>
  return
}
func.func @same(%m: !any) -> !any {
  return %m : !any
}
func.func @swap(%m: !padded, %x: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %old = memref.load %m[%c1, %c1] : !padded
  memref.store %x, %m[%c1, %c1] : !padded
  return %old : i32
}
func.func @unranked(%m: memref<*xi32>) -> (index, memref<*xi32>) {
  %rank = memref.rank %m : memref<*xi32>
  return %rank, %m : index, memref<*xi32>
}
func.func @global() -> memref<3xi32> {
  %m = memref.get_global @primes : memref<3xi32>
  return %m : memref<3xi32>
}
func.func @fresh(%n: index) -> memref<?xi8> {
  %m = memref.alloc(%n) : memref<?xi8>
  %one = arith.constant 1 : i8
  linalg.fill ins(%one : i8) outs(%m : memref<?xi8>)
  return %m : memref<?xi8>
}
func.func @scalars(%a: i1, %b: i8, %c: f16, %d: bf16, %e: f64) -> (i1, i8, f16, bf16, f64) {
  return %a, %b, %c, %d, %e : i1, i8, f16, bf16, f64
}
func.func @"not an identifier"(%ok: i1) {
  cf.assert %ok, "must be true"
  return
}
func.func @wait_for(%flag: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %0 = memref.atomic_rmw addi %one, %flag[%c0] : (i32, memref<1xi32>) -> i32
  scf.while : () -> () {
    %seen = memref.atomic_rmw addi %zero, %flag[%c0] : (i32, memref<1xi32>) -> i32
    %waiting = arith.cmpi eq, %seen, %one : i32
    scf.condition(%waiting)
  } do {
    scf.yield
  }
  return
}
func.func @vectors(%v: vector<4xf32>) -> vector<4xf32> {
  return %v : vector<4xf32>
}
func.func private @hidden() {
  return
}
"""


@pytest.fixture(scope="module")
def module():
    return pyopt.jit(TEXT)


def test_tensor_arguments_are_not_written(module):
    a = np.arange(6, dtype=np.float32).reshape(2, 3)
    a.flags.writeable = False
    assert module.add(a, a).tolist() == [[0, 2, 4], [6, 8, 10]]
    assert a.tolist() == [[0, 1, 2], [3, 4, 5]]


@pytest.mark.parametrize("view", [np.s_[:2, ::2], np.s_[::-2, ::-1], np.s_[1:3, :0]])
def test_strided_tensors(module, view):
    a = np.arange(24, dtype=np.float32).reshape(4, 6)[view]
    np.testing.assert_array_equal(module.add(a, np.asfortranarray(a)), a + a, strict=True)


def test_results_are_fresh_and_outlive_the_module():
    a = np.arange(4.0)
    first, second = pyopt.jit("""
    func.func @f(%t: tensor<4xf64>) -> (tensor<4xf64>, tensor<4xf64>) {
      return %t, %t : tensor<4xf64>, tensor<4xf64>
    }""").f(a)
    gc.collect()
    first += 1
    assert (a.tolist(), first.tolist(), second.tolist()) == ([0, 1, 2, 3], [1, 2, 3, 4], [0, 1, 2, 3])


def test_arrays_beside_numbers(module):
    copy, size = module.with_size(np.arange(3.0))
    assert (copy.tolist(), size) == ([0, 1, 2], 3)


def test_memrefs_are_updated_in_place(module):
    a = np.zeros((4, 4), np.int32)
    assert module.set(a, 7) is None
    module.set(a[::2, ::-1], 8)
    assert module.swap(a[:2, :2], 9) == 7
    assert (a[1, 1], a[2, 2], a.sum()) == (9, 8, 17)


def test_read_only_memref_stays_unchanged(module):
    a = np.zeros((2, 2), np.int32)
    a.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        module.set(a, 1)
    assert not a.any()


def test_returned_memrefs(module):
    a = np.arange(12, dtype=np.int32).reshape(3, 4)
    view = module.same(a[::-1, 1::2])
    assert np.shares_memory(view, a) and view.tolist() == a[::-1, 1::2].tolist()
    rank, whole = module.unranked(a)
    assert rank == 2 and np.shares_memory(whole, a) and whole.shape == (3, 4)
    primes = module["global"]()
    assert primes.tolist() == [2, 3, 5] and not primes.flags.writeable
    assert module.fresh(3).tolist() == [1, 1, 1]
    assert module.fresh(0).shape == (0,)


@pytest.mark.parametrize("arguments", [(True, 200, 0.1, 1.1, 3.0), (np.True_, np.int16(200), 0.1, np.float32(1.1), 3)])
def test_scalars(module, arguments):
    results = module.scalars(*arguments)
    assert results == (True, -56, float(np.float16(0.1)), 1.1015625, 3.0)
    assert list(map(type, results)) == [bool, int, float, float, float]


@pytest.mark.parametrize(
    ("name", "arguments", "kind", "message"),
    [
        ("twice", (), TypeError, r"twice\(\) takes 1 argument, not 0"),
        ("twice", ([1.0],), TypeError, "must be a NumPy array for tensor<\\?xf64>, not list"),
        ("twice", (np.ones(2, np.float32),), TypeError, "argument 1 of twice.* dtype float64 .* not float32"),
        ("twice", (np.ones(2, ">f8"),), TypeError, "dtype float64"),
        ("twice", (np.ones((2, 2)),), ValueError, r"must have shape \(\?,\)"),
        ("add", (np.ones((2, 2), "f4"), np.ones((3, 2), "f4")), ValueError, r"argument 2 .* \(2, \?\) .* not \(3, 2\)"),
        ("set", (np.ones((2, 2), "i4"), 2**64), ValueError, "does not fit in i32"),
        ("fresh", (1.5,), TypeError, "must be an integer"),
        ("scalars", (True, 256, 0.0, 0.0, 0.0), ValueError, "is 256, which does not fit in i8"),
        ("scalars", (True, 0, "1", 0, 0), TypeError, "must be a real number"),
        ("vectors", (np.ones(4, "f4"),), TypeError, "no value for vector<4xf32>"),
    ],
)
def test_wrong_arguments(module, name, arguments, kind, message):
    with pytest.raises(kind, match=message):
        module[name](*arguments)


def test_dynamic_sizes_must_agree():
    layer = pyopt.jit("""
    !any = tensor<?x?xf32>
    func.func @layer(%a: !any, %b: tensor<?x3xf32>, %c: !any, %d: !any) -> !any {
      %0 = linalg.matmul ins(%a, %b : !any, tensor<?x3xf32>) outs(%c : !any) -> !any
      %1 = arith.addf %0, %d : !any
      return %1 : !any
    }""").layer

    def call(*shapes):
        return layer(*(np.ones(shape, np.float32) for shape in shapes))

    assert call((2, 4), (4, 3), (2, 3), (2, 3)).tolist() == [[6] * 3] * 2
    with pytest.raises(ValueError, match=r"dimension 0 of argument 2 is 5, but 'linalg\.matmul' needs it to be 4"):
        call((2, 4), (5, 3), (2, 3), (2, 3))
    with pytest.raises(ValueError, match=r"dimension 1 of argument 3 is 2, .* to be 3"):
        call((2, 4), (4, 3), (2, 2), (2, 2))
    with pytest.raises(ValueError, match=r"dimension 0 of argument 4 is 1, but 'arith\.addf'"):
        call((2, 4), (4, 3), (2, 3), (1, 3))


def test_only_public_functions(module):
    assert "add" in list(module) and "hidden" not in list(module)
    with pytest.raises(AttributeError, match="did you mean 'twice'"):
        module.twise()
    with pytest.raises(KeyError):
        module["hidden"]


def test_failed_assertion_raises(module):
    checked = module["not an identifier"]
    with pytest.raises(Error, match="assertion failed: must be true"):
        checked(False)
    assert checked(True) is None


def test_failure_on_a_worker_thread_raises():
    module = pyopt.jit("""
    llvm.func @abort()
    llvm.func @pyopt_parallel_for(!llvm.ptr, !llvm.ptr, i64, i64)
    llvm.func internal @body(%context: !llvm.ptr, %begin: i64, %end: i64) {
      %two = llvm.mlir.constant(2 : i64) : i64
      %bad = llvm.icmp "eq" %begin, %two : i64
      llvm.cond_br %bad, ^fail, ^done
    ^fail:
      llvm.call @abort() : () -> ()
      llvm.unreachable
    ^done:
      llvm.return
    }
    llvm.func @run(%n: i64) {
      %body = llvm.mlir.addressof @body : !llvm.ptr
      llvm.call @pyopt_parallel_for(%body, %body, %n, %n) : (!llvm.ptr, !llvm.ptr, i64, i64) -> ()
      llvm.return
    }""")
    with pytest.raises(Error, match="called 'abort'"):
        module.run(3)
    assert module.run(2) is None


def test_other_threads_run_during_a_call_and_can_compile(module):
    flag = np.zeros(1, np.int32)
    waiter = threading.Thread(target=module.wait_for, args=[flag], daemon=True)
    waiter.start()
    assert pyopt.jit("func.func @f(%x: i32) -> i32 { return %x : i32 }").f(5) == 5
    assert flag[0] == 1
    flag[0] = 2
    waiter.join()


def test_module_is_left_unchanged():
    parsed = pyopt.parse("func.func @f(%t: tensor<2xf32>) -> tensor<2xf32> { return %t : tensor<2xf32> }")
    before = str(parsed)
    pyopt.jit(parsed)
    assert str(parsed) == before


def test_missing_symbol():
    with pytest.raises(Error, match="'nowhere' is declared"):
        pyopt.jit("func.func private @nowhere()\nfunc.func @f() { call @nowhere() : () -> ()\n return }")


def test_many_calls_do_not_grow_the_process(module):
    a = np.ones(2048)
    counts = sys.getrefcount(a), sys.getrefcount(a.dtype)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for _ in range(10_000):
        module.twice(a), module.with_size(a), module.fresh(a.nbytes)
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    assert grown * (1 if sys.platform == "darwin" else 1024) < 30 << 20  # Any one leak would be 160 MB.
    assert counts == (sys.getrefcount(a), sys.getrefcount(a.dtype))


@pytest.mark.parametrize("bits", [32, 64])
def test_a_tensor_may_start_at_any_byte(bits):
    """As in a file of weights that is mapped. Where the CPU can read it there, it is not copied."""
    type = f"tensor<70x70xf{bits}>"
    function = pyopt.jit(f"""
    func.func @f(%x: {type}) -> {type} {{
      %y = linalg.matmul ins(%x, %x : {type}, {type}) outs(%x : {type}) -> {type}
      return %y : {type}
    }}""").f
    x = np.ndarray((70, 70), f"float{bits}", bytearray(8 * 70 * 70 + 1), offset=1)
    x[...] = np.arange(70 * 70).reshape(70, 70) % 7
    tracemalloc.start()  # It sees NumPy's allocations, and not the function's.
    try:
        y, (_, peak) = function(x), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert np.array_equal(y, x @ x + x)
    assert (peak < x.nbytes) == READS_UNALIGNED
