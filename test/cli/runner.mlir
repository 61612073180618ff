// RUN: pyopt %s -convert-to-llvm -O0 -o %t.mlir
// RUN: pyopt-runner %t.mlir -O3 -e main -entry-point-result=f32 -shared-libs=/absent/libmlir_runner_utils.so,libmlir_c_runner_utils.so 2>&1 | FileCheck %s
// RUN: rm -f %t.o && pyopt-runner -dump-object-file -object-filename=%t.o < %s | FileCheck %s
// RUN: grep -q main %t.o
// RUN: not pyopt-runner %t.mlir -entry-point-result=void 2>&1 | FileCheck %s --check-prefix=RESULT
// RUN: not pyopt-runner %t.mlir -shared-libs=/absent/libmlir_async_runtime.so,/absent/mine.so 2>&1 | FileCheck %s --check-prefix=LIBRARIES
// RUN: not pyopt-runner %t.mlir -march=riscv64 2>&1 | FileCheck %s --check-prefix=FOREIGN
// RUN: not pyopt-runner %t.mlir -mattr=+nonsense -object-filename=x.o 2>&1 | FileCheck %s --check-prefix=FEATURE
// RUN: pyopt-runner --host-supports-jit | FileCheck %s --check-prefix=SUPPORT

//  CHECK-NOT: warning
//      CHECK: rank = 1 offset = 0 sizes = [2] strides = [1] data =
// CHECK-NEXT: [4.5,  4.5]
// CHECK-NEXT: 4.500000e+00

// RESULT: error: 'llvm.func' op returns f32, but '--entry-point-result' says void
// LIBRARIES: warning: the library '/absent/libmlir_async_runtime.so' is left out
// LIBRARIES: error: cannot load a shared library: /absent/mine.so
// FOREIGN: error: cannot run code for 'riscv64' on this machine
// FEATURE: warning: '--object-filename' has no effect
// FEATURE: error: unknown feature 'nonsense'
// SUPPORT: true

func.func private @printMemrefF32(memref<*xf32>)

func.func @main() -> f32 {
  %value = arith.constant 4.5 : f32
  %buffer = memref.alloca() : memref<2xf32>
  linalg.fill ins(%value : f32) outs(%buffer : memref<2xf32>)
  %unranked = memref.cast %buffer : memref<2xf32> to memref<*xf32>
  call @printMemrefF32(%unranked) : (memref<*xf32>) -> ()
  return %value : f32
}
