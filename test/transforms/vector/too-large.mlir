// RUN: pyopt %s -split-input-file -convert-to-llvm -verify-diagnostics

func.func @elements(%m: memref<60x64x64xf32>, %x: f32, %i: index) {
  // expected-error @+1 {{uses 'vector<60x64x64xf32>', but a vector may have at most 65,536 elements in 4,096 rows}}
  %v = vector.broadcast %x : f32 to vector<60x64x64xf32>
  vector.transfer_write %v, %m[%i, %i, %i] : vector<60x64x64xf32>, memref<60x64x64xf32>
  return
}

// -----

func.func @rows(%v: vector<5000x2xf32>) -> vector<5000x2xf32> {
  // expected-error @+1 {{uses 'vector<5000x2xf32>'}}
  %r = arith.addf %v, %v : vector<5000x2xf32>
  return %r : vector<5000x2xf32>
}
