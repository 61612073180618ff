// RUN: pyopt %s -memref-emulate-wide-int=widest-int-supported=8 | FileCheck %s
// RUN: pyopt %s -memref-emulate-wide-int=widest-int-supported=8 --run | FileCheck %s --check-prefix=VALUE

// CHECK: memref.alloc() : memref<3xvector<2xi8>>
// CHECK: memref.store %{{.+}} : memref<3xvector<2xi8>>
// CHECK: memref.dealloc %{{.+}} : memref<3xvector<2xi8>>
// CHECK: memref.alloca() : memref<i8>
// VALUE: -24464
func.func @main() {
  %at = arith.constant 2 : index
  %x = arith.constant 300 : i16
  %m = memref.alloc() : memref<3xi16>
  memref.store %x, %m[%at] : memref<3xi16>
  %y = memref.load %m[%at] : memref<3xi16>
  memref.dealloc %m : memref<3xi16>
  %kept = memref.alloca() : memref<i8>
  %z = arith.constant -300 : i16
  %product = arith.muli %y, %z : i16
  %number = arith.sitofp %product : i16 to f32
  vector.print %number : f32
  return
}
