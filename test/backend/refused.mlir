// What LLVM would abort on gets a diagnostic.
// RUN: pyopt %s -split-input-file -verify-diagnostics --emit=asm --target=x86_64

llvm.func @scalable(%p: !llvm.ptr) {
  // expected-error @+1 {{uses scalable vectors, which CPU 'x86-64'}}
  %0 = llvm.load %p : !llvm.ptr -> vector<[4]xf32>
  llvm.return
}

// -----

llvm.func @foreign(%x: i32) -> i32 {
  // expected-error @+1 {{not an intrinsic of 'x86_64-unknown-linux-gnu'}}
  %0 = llvm.call_intrinsic "llvm.aarch64.crc32w"(%x, %x) : (i32, i32) -> i32
  llvm.return %0 : i32
}

// -----

// expected-error @+1 {{LLVM cannot compile this module}}
module {
  llvm.func @missing_feature(%x: i32) -> i32 {
    %0 = llvm.call_intrinsic "llvm.x86.bmi.pdep.32"(%x, %x) : (i32, i32) -> i32
    llvm.return %0 : i32
  }
}

// -----

// expected-error @+1 {{data is elided}}
llvm.mlir.global constant @weights(dense_resource<__elided__> : tensor<4xf32>) : !llvm.array<4 x f32>

// -----

llvm.func @too_long(%p: !llvm.ptr) {
  // expected-error @+1 {{no vector of more than 65535 elements}}
  %0 = llvm.load %p : !llvm.ptr -> vector<100000xf32>
  llvm.return
}
