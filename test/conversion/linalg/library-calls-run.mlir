// RUN: pyopt %s -convert-linalg-to-std --run | FileCheck %s

// The library stores a 7, and the body would have stored a 1.
func.func @mine(%m: memref<f32, strided<[], offset: ?>>) {
  %seven = arith.constant 7.0 : f32
  memref.store %seven, %m[] : memref<f32, strided<[], offset: ?>>
  return
}

func.func @main() {
  %m = memref.alloca() : memref<f32>
  %one = arith.constant 1.0 : f32
  linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = [], library_call = "mine"}
      outs(%m : memref<f32>) {
  ^bb0(%old: f32):
    linalg.yield %one : f32
  }
  %x = memref.load %m[] : memref<f32>
  // CHECK: 7
  vector.print %x : f32
  return
}
