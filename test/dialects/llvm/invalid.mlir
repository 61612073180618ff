// RUN: pyopt %s -split-input-file -verify-diagnostics

// expected-error @+1 {{not an LLVM type}}
llvm.func @builtin_type(index)

// -----

// expected-error @+1 {{must have 'external' or 'extern_weak' linkage}}
llvm.func internal @no_body()

// -----

llvm.func @result() -> i32 {
  // expected-error @+1 {{does not return the function's result type}}
  llvm.return
}

// -----

llvm.func @narrowing(%x: i32) {
  // expected-error @+1 {{to be wider than the operand}}
  %0 = llvm.zext %x : i32 to i8
  llvm.return
}

// -----

llvm.func @bitcast(%x: i32) {
  // expected-error @+1 {{same number of bits}}
  %0 = llvm.bitcast %x : i32 to f64
  llvm.return
}

// -----

llvm.func @two_dimensions() {
  // expected-error @+1 {{must be LLVM dialect-compatible type}}
  %0 = llvm.mlir.poison : vector<2x2xf32>
  llvm.return
}

// -----

llvm.func @constant() {
  // expected-error @+1 {{not a constant of type 'vector<4xf32>'}}
  %0 = llvm.mlir.constant(dense<1.0> : vector<3xf32>) : vector<4xf32>
  llvm.return
}

// -----

llvm.func @member(%s: !llvm.struct<(i32)>) {
  // expected-error @+1 {{position 1 is out of bounds}}
  %0 = llvm.extractvalue %s[1] : !llvm.struct<(i32)>
  llvm.return
}

// -----

llvm.func @dynamic_member(%p: !llvm.ptr, %i: i32) {
  // expected-error @+1 {{index 1 does not name a member}}
  %0 = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, f32)>
  llvm.return
}

// -----

llvm.func @shuffle(%v: vector<[4]xf32>) {
  // expected-error @+1 {{expected a splat}}
  %0 = llvm.shufflevector %v, %v [0, 1, 2, 3] : vector<[4]xf32>
  llvm.return
}

// -----

llvm.func @atomic(%p: !llvm.ptr, %x: i32) {
  // expected-error @+1 {{requires 'fadd' to have a value of}}
  %0 = llvm.atomicrmw fadd %p, %x monotonic : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @alignment(%p: !llvm.ptr) {
  // expected-error @+1 {{power of 2}}
  %0 = llvm.load %p {alignment = 3 : i64} : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @variadic(%p: !llvm.ptr) {
  // expected-error @+1 {{missing var_callee_type}}
  %0 = llvm.call @printf(%p) : (!llvm.ptr) -> i32
  llvm.return
}

// -----

llvm.func @callee(i64)
llvm.func @arguments(%x: i32) {
  // expected-error @+1 {{operands that do not match}}
  llvm.call @callee(%x) : (i32) -> ()
  llvm.return
}

// -----

llvm.func @edge(%x: i32) {
  // expected-error @+1 {{branch has 0 operands for successor #1}}
  llvm.switch %x : i32, ^done [1: ^takes_one]
^takes_one(%y: i32):
  llvm.return
^done:
  llvm.return
}

// -----

llvm.func @address() {
  // expected-error @+1 {{must reference a global}}
  %0 = llvm.mlir.addressof @nowhere : !llvm.ptr
  llvm.return
}

// -----

// expected-error @+1 {{not a constant of type '!llvm.array<5 x i8>'}}
llvm.mlir.global constant @text("abc") : !llvm.array<5 x i8>
