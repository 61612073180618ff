// RUN: pyopt %s -convert-math-to-llvm -convert-arith-to-llvm -convert-linalg-to-loops | FileCheck %s
// RUN: pyopt %s -convert-math-to-llvm -convert-arith-to-llvm --run | FileCheck %s --check-prefix=VALUES

// A step reaches into the bodies of linalg's ops, but for the arithmetic that defines a named one.
// CHECK-LABEL: @bodies
// CHECK:         llvm.intr.sqrt
// CHECK:         llvm.fadd
// CHECK:         arith.mulf
func.func @bodies(%m: memref<2x2xf32>, %out: memref<2x2xf32>) {
  linalg.sqrt ins(%m : memref<2x2xf32>) outs(%m : memref<2x2xf32>)
  linalg.map { arith.addf } ins(%m, %m : memref<2x2xf32>, memref<2x2xf32>) outs(%m : memref<2x2xf32>)
  linalg.matmul ins(%m, %m : memref<2x2xf32>, memref<2x2xf32>) outs(%out : memref<2x2xf32>)
  return
}

// A symbol may come through a cast at the top of the function, but not inside a loop.
// CHECK-LABEL: @subscripts
// CHECK:         llvm.sub
// CHECK:         affine.for
// CHECK:           arith.addi
func.func @subscripts(%m: memref<2x2xf32>, %n: index, %x: f32) {
  %zero = arith.subi %n, %n : index
  affine.for %i = 0 to 2 {
    %one = arith.addi %n, %zero : index
    affine.store %x, %m[%i, symbol(%zero)] : memref<2x2xf32>
    affine.store %x, %m[%i, symbol(%one)] : memref<2x2xf32>
  }
  return
}

// VALUES: 8.100000e+01
func.func @main() -> f32 {
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9.0 : f32
  %m = memref.alloca() : memref<2x2xf32>
  %out = memref.alloca() : memref<2x2xf32>
  call @subscripts(%m, %c1, %nine) : (memref<2x2xf32>, index, f32) -> ()
  call @subscripts(%out, %c1, %nine) : (memref<2x2xf32>, index, f32) -> ()
  call @bodies(%m, %out) : (memref<2x2xf32>, memref<2x2xf32>) -> ()
  %0 = memref.load %out[%c1, %c1] : memref<2x2xf32>
  return %0 : f32
}
