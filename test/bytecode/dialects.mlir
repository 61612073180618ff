// Properties that are not plain attributes, and types with an encoding of their own.
// RUN: pyopt %s -allow-unregistered-dialect --emit-bytecode | pyopt -allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func @native
// CHECK: llvm.add %arg0, %arg0 overflow<nsw, nuw>
// CHECK: llvm.getelementptr inbounds %arg1
// CHECK: affine.linearize_index disjoint [
// CHECK: affine.linearize_index [
// CHECK: llvm.load %arg1 {invariantGroup}
// CHECK: memref.subview %arg3[0, %arg2] [1, 1] [1, 1]
func.func @native(%a: i32, %p: !llvm.ptr, %i: index, %m: memref<4x4xf32>) {
  %0 = llvm.add %a, %a overflow<nsw, nuw> : i32
  %1 = llvm.getelementptr inbounds %p[%a] : (!llvm.ptr, i32) -> !llvm.ptr, f32
  %2 = affine.linearize_index disjoint [%i, %i] by (2, 3) : index
  %3 = affine.linearize_index [%i, %i] by (2, 3) : index
  %4 = "llvm.load"(%p) <{invariantGroup}> : (!llvm.ptr) -> i32
  %5 = memref.subview %m[0, %i] [1, 1] [1, 1] : memref<4x4xf32> to memref<1x1xf32, strided<[4, 1], offset: ?>>
  return
}

// -----

// CHECK: "some.op"() <{inside = 1 : i64}> {outside}
// CHECK: "some.op"() <"any attribute">
"some.op"() <{inside = 1}> {outside} : () -> ()
"some.op"() <"any attribute"> : () -> ()

// -----

// CHECK: !quant.any<i4<-7:7>>, !quant.any<u8:f16>, !quant.calibrated<f32<-1.000000e+00:2.500000e+00>>
// CHECK-SAME: !quant.uniform<u32:f32, 0.123456789012345{{[0-9]*}}:-3>
// CHECK-SAME: !quant.uniform<i8:f32:1, {2.000000e+00:1,5.000000e-01}>
// CHECK-SAME: !quant.uniform<i8:f32:{0:1, 1:2}, {{[{][{]}}1.000000e+00:-100, 2.000000e+00}, {3.000000e+00:7, 4.000000e+00}}>
"some.quantized"() {types = [
  !quant.any<i4<-7:7>>, !quant.any<u8:f16>, !quant.calibrated<f32<-1.0:2.5>>,
  !quant.uniform<u32:f32, 0.1234567890123456:-3>, !quant.uniform<i8:f32:1, {2.0:1, 0.5}>,
  !quant.uniform<i8:f32:{0:1, 1:2}, {{1.0:-100, 2.0}, {3.0:7, 4.0}}>
]} : () -> ()
