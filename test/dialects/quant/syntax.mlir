// RUN: pyopt %s -mlir-print-op-generic | pyopt | FileCheck %s
// RUN: pyopt %s -canonicalize | FileCheck %s --check-prefix=FOLD

// CHECK: @per_tensor(!quant.uniform<i8<-8:7>:f32, 9.987200e-01:127>, !quant.uniform<u8:f16, 1.000000e+02>)
func.func private @per_tensor(!quant.uniform<si8<-8:7>:f32, 0.99872:127>, !quant.uniform<ui8<0:255>:f16, 1.0e2:0>)
// CHECK: @per_axis(!quant.uniform<i8:f32:1, {2.000000e+02:-120,5.000000e-01}>)
func.func private @per_axis(!quant.uniform<i8:f32:1, {200.0:-120, 0.5}>)
// CHECK: @per_block(!quant.uniform<u4:f32:{0:1, 1:2}, {
// CHECK-SAME: {2.000000e+00:12, 9.89999961}, {1.000000e+00, 3.000000e+00:1}}>)
func.func private @per_block(!quant.uniform<u4:f32:{0:1, 1:2}, { {2.0:12, 9.9}, {1.0, 3.0:1} }>)
// CHECK: @unfinished(!quant.any<i8<-8:7>:f32>, !quant.any<u4>, !quant.calibrated<f32<-0.998:1.250000e+00>>)
func.func private @unfinished(!quant.any<i8<-8:7>:f32>, !quant.any<u4>, !quant.calibrated<f32<-0.998:1.25>>)

!q = !quant.uniform<i8:f32, 0.5>

// FOLD-LABEL: @round_trips
func.func @round_trips(%q: !q, %x: f32) -> (!q, !q, f32) {
  // CHECK: quant.dcast %arg0 : !quant.uniform<i8:f32, 5.000000e-01> to f32
  %0 = quant.dcast %q : !q to f32
  %1 = quant.qcast %0 : f32 to !q
  %2 = quant.scast %q : !q to i8
  %3 = quant.scast %2 : i8 to !q
  // FOLD-NEXT: quant.qcast %arg1
  // FOLD-NEXT: %[[ROUNDED:.*]] = quant.dcast
  %4 = quant.qcast %x : f32 to !q
  %5 = quant.dcast %4 : !q to f32
  // FOLD-NEXT: return %arg0, %arg0, %[[ROUNDED]]
  return %1, %3, %5 : !q, !q, f32
}
