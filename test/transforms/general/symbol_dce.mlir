// RUN: pyopt %s -allow-unregistered-dialect -symbol-dce | FileCheck %s

// CHECK: @entry
func.func @entry() {
  call @called() : () -> ()
  "some.op"() {targets = [{first = @inner::@named}]} : () -> ()
  return
}
// CHECK: func.func private @called
func.func private @called() {
  %0 = memref.get_global @table : memref<i8>
  return
}
// CHECK: memref.global "private" @table
memref.global "private" @table : memref<i8> = uninitialized
memref.global "private" @dead_table : memref<i8> = uninitialized

func.func private @dead_cycle() {
  call @dead_cycle() : () -> ()
  return
}

// Nothing outside can name a public symbol in a private module.
// CHECK-NEXT: module @inner
// CHECK-NEXT: func.func @named
// CHECK-NOT: func.func
module @inner attributes {sym_visibility = "private"} {
  func.func @named() {
    return
  }
  func.func @dead_but_public() {
    return
  }
}
