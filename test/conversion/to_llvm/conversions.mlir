// RUN: pyopt %s -O0 -convert-to-llvm | FileCheck %s
// RUN: pyopt %s -convert-arith-to-llvm | FileCheck %s --check-prefix=ARITH
// RUN: pyopt %s -convert-math-to-libm | FileCheck %s --check-prefix=LIBM
// RUN: pyopt %s -convert-func-to-llvm=use-bare-ptr-memref-call-conv | FileCheck %s --check-prefix=BARE
// RUN: pyopt %s -llvm-request-c-wrappers -convert-func-to-llvm | FileCheck %s --check-prefix=WRAPPED
// RUN: pyopt %s --match-upstream -convert-to-llvm | FileCheck %s --check-prefix=UPSTREAM

// CHECK-LABEL: llvm.func @flags
// CHECK: llvm.add %arg0, %arg0 overflow<nsw> : i64
// CHECK-NEXT: llvm.udiv exact
// CHECK-NEXT: llvm.fmul {{.*}} {fastmathFlags = #llvm.fastmath<nnan, contract>}
// CHECK: llvm.return {{.*}} : !llvm.struct<(i64, f32)>
// ARITH-LABEL: func.func @flags
// ARITH-NEXT: builtin.unrealized_conversion_cast %arg0 : index to i64
// ARITH-NEXT: llvm.add
// ARITH-NEXT: llvm.udiv
// ARITH-NEXT: builtin.unrealized_conversion_cast {{.*}} : i64 to index
// WRAPPED: llvm.func @_mlir_ciface_flags(%arg0: !llvm.ptr, %arg1: i64, %arg2: f32)
func.func @flags(%n: index, %x: f32) -> (index, f32) {
  %0 = arith.addi %n, %n overflow<nsw> : index
  %1 = arith.divui %0, %n exact : index
  %2 = arith.mulf %x, %x fastmath<nnan,contract> : f32
  return %1, %2 : index, f32
}

// Static strides are constants, and neighbours share their row's address.
// CHECK-LABEL: llvm.func @neighbours(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64,
// CHECK-NEXT: %[[STRIDE:.*]] = llvm.mlir.constant(8 : i64)
// CHECK-NEXT: %[[START:.*]] = llvm.mul %arg7, %[[STRIDE]]
// CHECK-NEXT: %[[ROW:.*]] = llvm.getelementptr inbounds %arg1[%[[START]]]
// CHECK-NEXT: llvm.load %[[ROW]]
// CHECK-NEXT: llvm.getelementptr inbounds %[[ROW]][3]
// CHECK-LABEL: llvm.func @_mlir_ciface_neighbours(%arg0: !llvm.ptr, %arg1: i64)
// BARE-LABEL: llvm.func @neighbours(%arg0: !llvm.ptr, %arg1: i64)
func.func @neighbours(%m: memref<4x8xf32>, %i: index) attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %x = memref.load %m[%i, %c0] : memref<4x8xf32>
  memref.store %x, %m[%i, %c3] : memref<4x8xf32>
  return
}

// CHECK-LABEL: llvm.func private @from_c(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i64, %arg4: i64)
// CHECK: llvm.call @_mlir_ciface_from_c
// CHECK: llvm.func @_mlir_ciface_from_c(!llvm.ptr, !llvm.ptr)
// BARE: func.func private @from_c
func.func private @from_c(memref<?xf32>) -> memref<?xf32> attributes {llvm.emit_c_interface}

// CHECK-LABEL: llvm.func @rows(%arg0: !llvm.array<2 x vector<1xf64>>, %arg1: f16, %arg2: i8)
// CHECK-COUNT-2: llvm.intr.tanh({{.*}}) : (vector<1xf64>)
// CHECK: llvm.call @erff
// LIBM-LABEL: func.func @rows
// LIBM-COUNT-2: call @tanh(
// LIBM: arith.extf
// LIBM-NEXT: call @erff(
// LIBM-NEXT: arith.truncf
// LIBM-NEXT: math.ctpop
func.func @rows(%v: vector<2x1xf64>, %h: f16, %n: i8) -> (vector<2x1xf64>, f16, i8) {
  %0 = math.tanh %v : vector<2x1xf64>
  %1 = math.erf %h : f16
  %2 = math.ctpop %n : i8
  return %0, %1, %2 : vector<2x1xf64>, f16, i8
}

// CHECK-LABEL: llvm.func @checked
// CHECK: llvm.call @puts
// CHECK-NEXT: llvm.call @abort
// CHECK-NEXT: llvm.unreachable
// UPSTREAM-LABEL: llvm.func @checked
// UPSTREAM: scf.if
func.func @checked(%c: i1, %ok: i1) {
  scf.if %c {
    cf.assert %ok, "not ok"
  }
  return
}
