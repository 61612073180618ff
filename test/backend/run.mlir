// RUN: pyopt %s --run | FileCheck %s
// RUN: not pyopt %s --run -e asserts 2> %t | FileCheck %s --check-prefix=BEFORE
// RUN: FileCheck %s --check-prefix=ASSERTS --input-file=%t
// RUN: not pyopt %s --run -e crashes 2> %t | FileCheck %s --check-prefix=BEFORE
// RUN: FileCheck %s --check-prefix=CRASHES --input-file=%t
// RUN: not pyopt %s --run -e misspelt 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not pyopt %s --run -e mian 2>&1 | FileCheck %s --check-prefix=ENTRY
// RUN: not pyopt %s --run --target=riscv64 2>&1 | FileCheck %s --check-prefix=FOREIGN

func.func private @printI64(i64)
func.func private @printI46(i64)
func.func private @rtclock() -> f64
func.func private @raise(i32) -> i32

// A function may have the name of one in the C library.
func.func @exp(%x: f64) -> f64 {
  %y = math.exp %x : f64
  %z = arith.negf %y : f64
  return %z : f64
}

// CHECK: -2.718282e+00
// CHECK-NEXT: -7
// CHECK-NEXT: 1
// CHECK-NEXT: 1267650600228229401496703205376
func.func @main() -> (f64, i8, i1, i128) {
  %one = arith.constant 1.0 : f64
  %now = call @rtclock() : () -> f64
  %unit = arith.minimumf %now, %one : f64
  %e = call @exp(%unit) : (f64) -> f64
  %small = arith.constant -7 : i8
  %true = arith.constant true
  %wide = arith.constant 1267650600228229401496703205376 : i128
  return %e, %small, %true, %wide : f64, i8, i1, i128
}

// BEFORE: 42
// ASSERTS: run.mlir:43:3: error: assertion failed: not today
func.func @asserts() {
  %n = arith.constant 42 : i64
  call @printI64(%n) : (i64) -> ()
  %false = arith.constant false
  cf.assert %false, "not today"
  return
}

// CRASHES: error: the program crashed: it was ended by SIGSEGV
func.func @crashes() {
  %n = arith.constant 42 : i64
  call @printI64(%n) : (i64) -> ()
  %segv = arith.constant 11 : i32
  %0 = call @raise(%segv) : (i32) -> i32
  return
}

// MISSING: run.mlir:{{[0-9]+}}:3: error: 'printI46' is declared, but {{.*}}; did you mean 'printI64'?
func.func @misspelt() {
  %n = arith.constant 42 : i64
  call @printI46(%n) : (i64) -> ()
  return
}

// ENTRY: error: there is no function '@mian' with a body to run; did you mean 'main'?
// FOREIGN: error: cannot run code for 'riscv64-unknown-linux-gnu' on this machine
