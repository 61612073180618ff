// RUN: pyopt %s -allow-unregistered-dialect | FileCheck %s
// RUN: pyopt %s -allow-unregistered-dialect -mlir-print-op-generic | pyopt -allow-unregistered-dialect | FileCheck %s
// RUN: pyopt %s -allow-unregistered-dialect -mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC

// CHECK: omp.declare_reduction @sum : i32 attributes {note} init {
// CHECK:   omp.yield(%0 : i32)
// CHECK: } combiner {
// CHECK: } atomic {
// CHECK:   omp.yield{{$}}
// CHECK: } cleanup {
omp.declare_reduction @sum : i32 attributes {note} init {
^bb0(%old: i32):
  %zero = llvm.mlir.constant(0 : i32) : i32
  omp.yield(%zero : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %c = llvm.add %a, %b : i32
  omp.yield(%c : i32)
} atomic {
^bb0(%shared: !llvm.ptr, %own: !llvm.ptr):
  %part = llvm.load %own : !llvm.ptr -> i32
  %old = llvm.atomicrmw add %shared, %part monotonic : !llvm.ptr, i32
  omp.yield
} cleanup {
^bb0(%own: i32):
  omp.yield
}

// The ops and attributes that pyopt lacks pass through, and may hold those that it has.
// CHECK: "omp.private"() <{data_sharing_type = #omp<data_sharing_type{type = private}>, sym_name = "copy", type = i32}>
"omp.private"() <{data_sharing_type = #omp<data_sharing_type{type = private}>, sym_name = "copy", type = i32}> ({
^bb0(%from: !llvm.ptr, %to: !llvm.ptr):
  "omp.yield"(%to) : (!llvm.ptr) -> ()
}, {}, {}) : () -> ()

func.func @clauses(%c: i1, %n: i32, %p: !llvm.ptr, %q: !llvm.ptr) {
  // CHECK: omp.parallel allocate(%arg1 : i32 -> %arg2 : !llvm.ptr) if(%arg0) num_threads(%arg1 : i32) proc_bind(spread)
  // CHECK-SAME: private(@copy %arg2 -> %arg4 : !llvm.ptr) private_barrier
  // CHECK-SAME: reduction(mod: task, byref @sum %arg2 -> %arg5, @sum %arg3 -> %arg6 : !llvm.ptr, !llvm.ptr) {
  // GENERIC: proc_bind_kind = #omp<procbindkind spread>, reduction_byref = array<i1: true, false>, reduction_mod = #omp<reduction_modifier(task)>
  omp.parallel proc_bind(spread) num_threads(%n : i32) if(%c) allocate(%n : i32 -> %p : !llvm.ptr)
      private(@copy %p -> %a : !llvm.ptr) private_barrier
      reduction(mod: task, byref @sum %p -> %b, @sum %q -> %d : !llvm.ptr, !llvm.ptr) {
    // CHECK: omp.wsloop linear(%arg3 = %arg1 : !llvm.ptr) nowait order(unconstrained:concurrent) ordered(1) schedule(guided = %arg1 : i32, monotonic, simd) {
    // CHECK-NEXT: omp.loop_nest (%arg7, %arg8) : i32 = (%arg1, %arg1) to (%arg1, %arg1) inclusive step (%arg1, %arg1) collapse(2) tiles(4, 8) {
    // CHECK: } {linear_var_types = [i32]}
    // GENERIC: order = #omp<orderkind concurrent>, order_mod = #omp<order_mod unconstrained>, ordered = 1 : i64, schedule_kind = #omp<schedulekind guided>
    omp.wsloop schedule(guided = %n : i32, monotonic, simd) ordered(1) order(unconstrained:concurrent) nowait linear(%q = %n : !llvm.ptr) {
      omp.loop_nest (%i, %j) : i32 = (%n, %n) to (%n, %n) inclusive step (%n, %n) collapse(2) tiles(4, 8) {
        omp.yield
      }
    } {linear_var_types = [i32]}
    // CHECK: omp.wsloop schedule(static, none, simd) {
    // CHECK-NEXT: "omp.simd"()
    // CHECK-NEXT: omp.loop_nest (%arg7) : i32 = (%arg1) to (%arg1) step (%arg1) {
    omp.wsloop schedule(static, simd) {
      "omp.simd"() ({
        omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) collapse(1) {
          omp.yield
        }
      }) {omp.composite} : () -> ()
    } {omp.composite}
    // CHECK: "omp.barrier"() {kind = #omp<memoryorderkind seq_cst>, type = !omp.map_bounds_ty}
    "omp.barrier"() {kind = #omp<memoryorderkind seq_cst>, type = !omp.map_bounds_ty} : () -> ()
    omp.terminator
  }
  return
}
