// RUN: pyopt %s -expand-realloc -memref-expand | FileCheck %s
// RUN: pyopt %s -expand-realloc=emit-deallocs=false | FileCheck %s --check-prefix=KEEP
// RUN: pyopt %s -expand-realloc -memref-expand --interpret | FileCheck %s --check-prefix=VALUES
// RUN: pyopt %s -expand-realloc -memref-expand -test-lower-to-llvm --run | FileCheck %s --check-prefix=VALUES

// CHECK-LABEL: @resize(
// CHECK: arith.cmpi ult
// CHECK: memref.copy
// CHECK-NEXT: memref.dealloc
// CHECK: else
// CHECK-NEXT: memref.reinterpret_cast
// KEEP-NOT: memref.dealloc
// KEEP: func.func @main
func.func @resize(%m: memref<?xindex>, %n: index) -> memref<?xindex> {
  %r = memref.realloc %m(%n) : memref<?xindex> to memref<?xindex>
  return %r : memref<?xindex>
}

// CHECK-LABEL: @shrink(
// CHECK-NOT: memref.copy
func.func @shrink(%m: memref<4xi8>) -> memref<2xi8> {
  %r = memref.realloc %m : memref<4xi8> to memref<2xi8>
  return %r : memref<2xi8>
}

// CHECK-LABEL: @to_any_rank(
// CHECK-NEXT: memref.reshape
func.func @to_any_rank(%m: memref<6xi8>, %shape: memref<?xindex>) -> memref<*xi8> {
  %r = memref.reshape %m(%shape) : (memref<6xi8>, memref<?xindex>) -> memref<*xi8>
  return %r : memref<*xi8>
}

// CHECK-LABEL: @main(
// CHECK-NOT: memref.reshape
// CHECK: memref.reinterpret_cast {{.*}} sizes: [2, %[[N:.*]]], strides: [%{{.*}}, 1]
// VALUES: {{^}}4{{$}}
// VALUES-NEXT: {{^}}6{{$}}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %c9 = arith.constant 9 : index
  %m = memref.alloc(%c6) : memref<?xindex>
  scf.for %i = %c0 to %c6 step %c1 {
    memref.store %i, %m[%i] : memref<?xindex>
  }
  %long = call @resize(%m, %c9) : (memref<?xindex>, index) -> memref<?xindex>
  %short = call @resize(%long, %c6) : (memref<?xindex>, index) -> memref<?xindex>
  %shape = memref.alloca() : memref<2xindex>
  memref.store %c2, %shape[%c0] : memref<2xindex>
  memref.store %c3, %shape[%c1] : memref<2xindex>
  %rows = memref.reshape %short(%shape) : (memref<?xindex>, memref<2xindex>) -> memref<2x?xindex>
  %x = memref.load %rows[%c1, %c1] : memref<2x?xindex>
  %n = memref.dim %short, %c0 : memref<?xindex>
  vector.print %x : index
  vector.print %n : index
  memref.dealloc %short : memref<?xindex>
  return
}
