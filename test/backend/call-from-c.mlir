// REQUIRES: cc
// RUN: rm -rf %t && mkdir %t
// RUN: pyopt %s --emit=header -o %t/kernels.h
// RUN: FileCheck %s --check-prefix=HEADER --input-file=%t/kernels.h
// RUN: pyopt %s --emit=obj -o %t/kernels.o
// RUN: cc -Wall -Werror -I %t %S/Inputs/caller.c %t/kernels.o -lm -o %t/linked
// RUN: %t/linked | FileCheck %s
// RUN: pyopt %s --emit=shared -o %t/kernels.so
// RUN: cc -I %t %S/Inputs/caller.c %t/kernels.so -o %t/loaded
// RUN: %t/loaded | FileCheck %s

// HEADER: } memref_2d_f32;
// HEADER: void _mlir_ciface_product(
// HEADER-NEXT: memref_2d_f32 *result,
// HEADER-NEXT: const memref_2d_f32 *arg0,
// CHECK: product 2x2: 22 28 49 64
func.func @product(%a: tensor<2x3xf32>, %b: tensor<3x2xf32>) -> tensor<2x2xf32> attributes {llvm.emit_c_interface} {
  %zero = arith.constant dense<0.0> : tensor<2x2xf32>
  %c = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x2xf32>) outs(%zero : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %c : tensor<2x2xf32>
}

// HEADER: int32_t element(
// HEADER-NEXT: int32_t *arg0_allocated,
// CHECK-NEXT: element 50
func.func @element(%m: memref<?xi32, strided<[?], offset: ?>>, %i: index) -> i32 {
  %x = memref.load %m[%i] : memref<?xi32, strided<[?], offset: ?>>
  return %x : i32
}

// HEADER: } halve_results;
// CHECK-NEXT: ( 7, 7 )
// CHECK-NEXT: halve 3.5 1
func.func @halve(%n: i64) -> (f64, i1) attributes {llvm.emit_c_interface} {
  %both = vector.broadcast %n : i64 to vector<2xi64>
  vector.print %both : vector<2xi64>
  %half = arith.constant 0.5 : f64
  %x = arith.sitofp %n : i64 to f64
  %y = arith.mulf %x, %half : f64
  %odd = arith.trunci %n : i64 to i1
  return %y, %odd : f64, i1
}

// HEADER: Not declared: it needs the attribute llvm.emit_c_interface
// HEADER-NOT: hidden
func.func @unwrapped(%t: tensor<4xf32>) -> tensor<4xf32> {
  return %t : tensor<4xf32>
}

func.func private @hidden() {
  return
}
