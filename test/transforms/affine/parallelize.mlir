// RUN: pyopt %s -affine-parallelize --check-passes | FileCheck %s
// RUN: pyopt %s -affine-parallelize=max-nested=1 | FileCheck %s --check-prefix=ONE
// RUN: pyopt %s -affine-parallelize=parallel-reductions --check-passes | FileCheck %s --check-prefix=REDUCE

// CHECK-LABEL: @matmul
// CHECK-NEXT:    affine.parallel
// CHECK-NEXT:      affine.parallel
// CHECK-NEXT:        affine.for
// ONE-LABEL: @matmul
// ONE-NEXT:    affine.parallel
// ONE-NEXT:      affine.for
func.func @matmul(%a: memref<3x3xi32>, %c: memref<3x3xi32>) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 3 {
      affine.for %k = 0 to 3 {
        %x = affine.load %a[%i, %k] : memref<3x3xi32>
        %old = affine.load %c[%i, %j] : memref<3x3xi32>
        %new = arith.addi %old, %x : i32
        affine.store %new, %c[%i, %j] : memref<3x3xi32>
      }
    }
  }
  return
}

// CHECK-LABEL: @views
// CHECK:         affine.parallel
// CHECK:         affine.for
// CHECK:         affine.for
func.func @views(%m: memref<8xi32>, %x: i32) {
  %back = memref.subview %m[4] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 4>>
  %next = memref.subview %m[1] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 1>>
  %same = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [0] : memref<8xi32> to memref<4xi32, strided<[0]>>
  affine.for %i = 0 to 4 {
    %y = affine.load %m[%i] : memref<8xi32>
    affine.store %y, %back[%i] : memref<4xi32, strided<[1], offset: 4>>
  }
  affine.for %i = 0 to 4 {
    %y = affine.load %m[%i] : memref<8xi32>
    affine.store %y, %next[%i] : memref<4xi32, strided<[1], offset: 1>>
  }
  affine.for %i = 0 to 4 {
    affine.store %x, %same[%i] : memref<4xi32, strided<[0]>>
  }
  return
}

// CHECK-LABEL: @own_buffer
// CHECK-NEXT:    affine.parallel
func.func @own_buffer(%m: memref<4xindex>) {
  affine.for %i = 0 to 4 {
    %cell = memref.alloca() : memref<index>
    affine.store %i, %cell[] : memref<index>
    %x = affine.load %cell[] : memref<index>
    affine.store %x, %m[%i] : memref<4xindex>
  }
  return
}

// CHECK-LABEL: @carried
// CHECK-NOT:     affine.parallel
// REDUCE-LABEL: @carried
// REDUCE-NEXT:    %[[SUM:.*]] = affine.parallel (%{{.*}}) = (0) to (4) reduce ("addi")
// REDUCE:         arith.addi %arg1, %[[SUM]] : i32
// REDUCE-NEXT:    affine.for
func.func @carried(%m: memref<4xi32>, %first: i32) -> (i32, i32) {
  %sum = affine.for %i = 0 to 4 iter_args(%old = %first) -> i32 {
    %x = affine.load %m[%i] : memref<4xi32>
    %new = arith.addi %old, %x overflow<nsw> : i32
    affine.yield %new : i32
  }
  %scan = affine.for %i = 0 to 4 iter_args(%old = %first) -> i32 {
    %new = arith.addi %old, %first : i32
    affine.store %new, %m[%i] : memref<4xi32>
    affine.yield %new : i32
  }
  return %sum, %scan : i32, i32
}
