// RUN: pyopt %s -O0 -split-input-file -allow-unregistered-dialect -verify-diagnostics -convert-to-llvm

func.func @unknown(%n: index) {
  // expected-error @+1 {{'some.op' op cannot be lowered to LLVM: its dialect is unknown}}
  "some.op"(%n) : (index) -> ()
  return
}

// -----

// expected-error @+1 {{is not strided}}
func.func private @tiled(memref<?xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>)

// -----

func.func @stray_cast(%x: f32) -> i64 {
  // expected-error @+1 {{cannot lower this cast from 'f32' to 'i64'}}
  %0 = builtin.unrealized_conversion_cast %x : f32 to i64
  return %0 : i64
}

// -----

// expected-note @+1 {{rename this symbol, or make it private}}
func.func @free(%m: memref<4xf32>) {
  // expected-error @+1 {{needs the library function 'free'}}
  memref.dealloc %m : memref<4xf32>
  return
}
