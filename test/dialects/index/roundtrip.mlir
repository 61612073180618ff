// RUN: pyopt %s | FileCheck %s
// RUN: pyopt %s -mlir-print-op-generic | pyopt | FileCheck %s

func.func @forms(%arg0: index) {
  // CHECK: %idx-5 = index.constant -5
  %idx-5 = index.constant -5
  // CHECK: %false = index.bool.constant false
  %false = index.bool.constant false
  // CHECK: %0 = index.sizeof
  %0 = index.sizeof
  // CHECK: %1 = index.ceildivu %arg0, %0
  %1 = index.ceildivu %arg0, %0
  // CHECK: %2 = index.cmp uge(%idx-5, %1)
  %2 = index.cmp uge(%idx-5, %1)
  // CHECK: %3 = index.castu %arg0 : index to ui16
  %3 = index.castu %arg0 : index to ui16
  return
}
