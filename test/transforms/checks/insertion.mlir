// RUN: pyopt %s -insert-runtime-checks | FileCheck %s
// RUN: pyopt %s --emit=llvm | FileCheck %s --check-prefix=UNCHECKED
// RUN: pyopt %s --emit=llvm --runtime-checks | FileCheck %s --check-prefix=CHECKED

// UNCHECKED-NOT: abort
// CHECKED: call void @abort

// CHECK-LABEL: @open_sizes
// CHECK: %[[SAME:.*]] = arith.cmpi eq
// CHECK-NEXT: runtime.check %[[SAME]], "dimension 0 of argument 2 is {}, but 'arith.addf' needs it to be {}
// CHECK-NOT: runtime.check
// CHECK: return
func.func @open_sizes(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %sum = arith.addf %a, %b : tensor<?xf32>
  %product = arith.mulf %sum, %b : tensor<?xf32>
  return %product : tensor<?xf32>
}

// CHECK-LABEL: @known_sizes
// CHECK-NOT: runtime.check
// CHECK: return
func.func @known_sizes(%a: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %a, %c0 : tensor<?x4xf32>
  %empty = tensor.empty(%n) : tensor<?x4xf32>
  %r = linalg.exp ins(%a : tensor<?x4xf32>) outs(%empty : tensor<?x4xf32>) -> tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}

// CHECK-LABEL: @tiles_that_fit
// CHECK-NOT: runtime.check
// CHECK: return
func.func @tiles_that_fit(%m: memref<16xf32>, %x: f32) {
  affine.for %i = 0 to 16 step 4 {
    %tile = memref.subview %m[%i] [4] [1] : memref<16xf32> to memref<4xf32, strided<[1], offset: ?>>
    linalg.fill ins(%x : f32) outs(%tile : memref<4xf32, strided<[1], offset: ?>>)
  }
  return
}

// CHECK-LABEL: @only_where_the_op_runs
// CHECK-NOT: runtime.check
// CHECK: scf.if
// CHECK: runtime.check
// CHECK-NEXT: memref.copy
func.func @only_where_the_op_runs(%a: memref<?xf32>, %b: memref<4xf32>, %copies: i1) {
  scf.if %copies {
    memref.copy %a, %b : memref<?xf32> to memref<4xf32>
  }
  return
}
