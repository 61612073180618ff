// RUN: pyopt %s -O0 --run | FileCheck %s
// RUN: pyopt %s --run | FileCheck %s

memref.global "private" @uninitialized : memref<2xi32>
func.func private @verifyMemRefF32(memref<*xf32>, memref<*xf32>) -> i64 attributes {llvm.emit_c_interface}

func.func private @differ(%a: f32, %b: f32) {
  %x = memref.alloca() : memref<f32>
  %y = memref.alloca() : memref<f32>
  memref.store %a, %x[] : memref<f32>
  memref.store %b, %y[] : memref<f32>
  %ux = memref.cast %x : memref<f32> to memref<*xf32>
  %uy = memref.cast %y : memref<f32> to memref<*xf32>
  %count = call @verifyMemRefF32(%ux, %uy) : (memref<*xf32>, memref<*xf32>) -> i64
  vector.print %count : i64
  return
}

func.func private @forget_size(%t: tensor<2xi32>) -> tensor<?xi32> {
  %r = tensor.cast %t : tensor<2xi32> to tensor<?xi32>
  return %r : tensor<?xi32>
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %one = arith.constant 1.0 : f32
  %infinity = arith.constant 0x7F800000 : f32
  // CHECK: 0
  call @differ(%infinity, %infinity) : (f32, f32) -> ()
  // CHECK-NEXT: 1
  call @differ(%one, %infinity) : (f32, f32) -> ()

  %global = memref.get_global @uninitialized : memref<2xi32>
  memref.store %seven, %global[%c1] : memref<2xi32>
  %stored = memref.load %global[%c1] : memref<2xi32>
  // CHECK-NEXT: 7
  vector.print %stored : i32

  %long = memref.alloc() : memref<64xi32>
  memref.store %seven, %long[%c1] : memref<64xi32>
  %short = memref.realloc %long {alignment = 65536} : memref<64xi32> to memref<2xi32>
  %address = memref.extract_aligned_pointer_as_index %short : memref<2xi32> -> index
  %mask = arith.constant 65535 : index
  %misalignment = arith.andi %address, %mask : index
  // CHECK-NEXT: 0
  vector.print %misalignment : index
  %kept = memref.load %short[%c1] : memref<2xi32>
  // CHECK-NEXT: 7
  vector.print %kept : i32

  %pair = tensor.from_elements %stored, %kept : tensor<2xi32>
  %same = call @forget_size(%pair) : (tensor<2xi32>) -> tensor<?xi32>
  %zero = arith.constant 0 : i32
  %changed = tensor.insert %zero into %same[%c1] : tensor<?xi32>
  %new = tensor.extract %changed[%c1] : tensor<?xi32>
  %old = tensor.extract %pair[%c1] : tensor<2xi32>
  // CHECK-NEXT: 0
  vector.print %new : i32
  // CHECK-NEXT: 7
  vector.print %old : i32
  return
}
