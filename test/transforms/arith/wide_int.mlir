// RUN: pyopt %s -arith-emulate-wide-int -split-input-file -verify-diagnostics | FileCheck %s
// RUN: not pyopt %s -arith-emulate-wide-int=widest-int-supported=24 2>&1 | FileCheck %s --check-prefix=ODD

// ODD: a power of two

// CHECK-LABEL: @carried(%arg0: vector<2xi32>, %arg1: index) -> vector<2xi32>
// CHECK-NEXT: arith.constant dense<[1, 2]> : vector<2xi32>
// CHECK-NEXT: scf.for {{.*}} -> (vector<2xi32>)
// CHECK: arith.addui_extended
// CHECK: cf.br ^bb1(%{{.+}} : vector<2xi32>)
func.func @carried(%x: i64, %n: index) -> i64 {
  %step = arith.constant 0x200000001 : i64
  %sum = scf.for %i = %n to %n step %n iter_args(%old = %x) -> i64 {
    %new = arith.addi %old, %step : i64
    scf.yield %new : i64
  }
  cf.br ^end(%sum : i64)
^end(%r: i64):
  return %r : i64
}

// CHECK-LABEL: @others(%arg0: i32, %arg1: tensor<2xi64>, %arg2: memref<2xi64>, %arg3: vector<3x2xi32>)
// CHECK-NEXT: arith.divui %arg0, %arg0 : i32
// CHECK-NEXT: arith.addi %arg1, %arg1 : tensor<2xi64>
func.func @others(%x: i32, %t: tensor<2xi64>, %m: memref<2xi64>, %v: vector<3xi64>) {
  %a = arith.divui %x, %x : i32
  %b = arith.addi %t, %t : tensor<2xi64>
  return
}

// -----

func.func @division(%x: i64, %y: i64) -> i64 {
  // expected-error @+1 {{it has no emulation in 32 bits}}
  %r = arith.divui %x, %y : i64
  return %r : i64
}

// -----

func.func @counter(%x: i64) {
  // expected-error @+1 {{it has no emulation in 32 bits}}
  scf.for %i = %x to %x step %x : i64 {}
  return
}

// -----

// expected-error @+1 {{'i48' has more than 32 bits, but not twice as many}}
func.func private @between(i48)

// -----

// expected-error @+1 {{is scalable or of rank 0}}
func.func private @scalable(vector<[2]xi64>)
