// RUN: pyopt %s -split-input-file --run 2>&1 | FileCheck %s

// CHECK: warning: the data layout asks for indices of 32 bits and pointers of 32 bits and big-endian numbers
// CHECK-NOT: warning
// CHECK: {{^}}4294967296
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32, !llvm.ptr = dense<32> : vector<3xi64>, "dlti.endianness" = "big">} {
  func.func @main() -> index {
    %half = arith.constant 0x80000000 : index
    %sum = arith.addi %half, %half : index
    return %sum : index
  }
}

// -----

// CHECK-NOT: warning
// CHECK: {{^}}7
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 64, !llvm.ptr<270> = dense<32> : vector<3xi64>, "dlti.endianness" = "little">} {
  func.func @main() -> i32 {
    %seven = arith.constant 7 : i32
    return %seven : i32
  }
}
