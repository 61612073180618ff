// RUN: pyopt %s | FileCheck %s
// RUN: pyopt %s -mlir-print-op-generic | pyopt | FileCheck %s

func.func @forms() {
  // CHECK: %0 = ub.poison : vector<3xf16>
  %0 = ub.poison : vector<3xf16>
  // CHECK: ub.unreachable
  ub.unreachable
}
