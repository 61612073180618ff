// REQUIRES: cc
// RUN: pyopt %s --emit=shared -o %t.so
// RUN: cc %S/Inputs/threads.c -pthread -ldl -o %t
// RUN: %t %t.so | FileCheck %s

// CHECK: shares: ok
// CHECK-NEXT: on several threads: ok
// CHECK-NEXT: nested: ok
// CHECK-NEXT: from several threads: ok
// CHECK-NEXT: after fork: ok
// CHECK-NEXT: after unloading: ok
llvm.func @pyopt_parallel_for(!llvm.ptr, !llvm.ptr, i64, i64)

llvm.func @parallel_for(%body: !llvm.ptr, %context: !llvm.ptr, %count: i64, %threads: i64) {
  llvm.call @pyopt_parallel_for(%body, %context, %count, %threads) : (!llvm.ptr, !llvm.ptr, i64, i64) -> ()
  llvm.return
}
