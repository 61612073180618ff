// RUN: pyopt %s -strip-debuginfo -mlir-print-debuginfo | FileCheck %s

// CHECK: func.func @located(%arg0: i32 loc(unknown))
// CHECK-NOT: model.py
func.func @located(%x: i32 loc("model.py":1:1)) -> i32 {
  return %x : i32 loc("model.py":2:1)
}
