// RUN: pyopt %s -symbol-privatize=exclude=main | FileCheck %s
// RUN: pyopt %s -symbol-privatize=exclude=mian 2>&1 | FileCheck %s --check-prefix=TYPO

// TYPO: warning: -symbol-privatize finds no symbol 'mian' to exclude; did you mean 'main'?

// CHECK: memref.global "private" @table
memref.global @table : memref<i8> = uninitialized
// CHECK: func.func private @helper
func.func @helper() { return }
// CHECK: func.func @main
func.func @main() { return }
