// DEFINE: %{pyopt} = pyopt --load-dialect-plugin=%S/Inputs/machine.py -split-input-file
// RUN: %{pyopt} %s -verify-diagnostics | %{pyopt} -mlir-print-op-generic | %{pyopt} | FileCheck %s

// CHECK:      vm.quantize up %arg0 cost <3> : <5.000000e-01, even>
// CHECK-NEXT: vm.quantize down %arg0 bias -1.000000e-03 cost <4> : <0x7FF0000000000000, odd>
// CHECK-NEXT: vm.use %0 #vm.rounding<down> #vm.cost<1> : !vm.scaled<5.000000e-01, even>
func.func @stripped(%x: f32) {
  %0 = vm.quantize up %x cost <3> : <0.5, even>
  %1 = vm.quantize down %x bias -1.0e-3 cost #vm.cost<4> : !vm.scaled<0x7FF0000000000000, odd>
  vm.use %0 #vm.rounding<down> #vm.cost<1> : !vm.scaled<0.5, even>
  return
}

// -----

// Zeros of two signs make two types.
// CHECK: (!vm.scaled<0.000000e+00, a>, !vm.scaled<-0.000000e+00, a>, !vm.scaled<2.000000e+00, a>)
func.func private @zeros(!vm.scaled<0.0, a>, !vm.scaled<-0.0, a>, !vm.scaled<2, a>)

// -----

func.func @unknown_case(%x: f32) {
  // expected-error @+1 {{sideways}}
  %0 = vm.quantize sideways %x cost <3> : <0.5, even>
  return
}

// -----

// expected-error @+1 {{expected one of up, down, but found 'left'}}
func.func private @unknown_attribute() attributes {a = #vm.rounding<left>}

// -----

func.func @another_type(%x: f32) {
  // expected-error @+1 {{must be !vm.scaled}}
  %0 = vm.quantize up %x cost <3> : !linalg.range
  return
}
