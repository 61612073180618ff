// RUN: pyopt %s -split-input-file -verify-diagnostics

func.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{the 'num_threads' clause may appear only once}}
  omp.parallel num_threads(%n : i32) num_threads(%n : i32) { omp.terminator }
  return
}

// -----

func.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{expected one of primary, master, close, spread}}
  omp.parallel proc_bind(near) { omp.terminator }
  return
}

// -----

func.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{expects '@f' to be an 'omp.declare_reduction'}}
  omp.parallel reduction(@f %p -> %own : !llvm.ptr) { omp.terminator }
  return
}

// -----

omp.declare_reduction @r : i32 init {
^bb0(%a: i32):
  omp.yield(%a : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
func.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{reduces into the same variable more than once}}
  omp.parallel reduction(@r %p -> %a, @r %p -> %b : !llvm.ptr, !llvm.ptr) { omp.terminator }
  return
}

// -----

func.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{expected 2 types, one for each variable}}
  omp.parallel reduction(@r %p -> %a, @r %p -> %b : !llvm.ptr) { omp.terminator }
  return
}

// -----

func.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{must be pointer or memref}}
  omp.parallel reduction(@r %n -> %a : i32) { omp.terminator }
  return
}

// -----

func.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{expects a symbol for each reduction variable}}
  "omp.parallel"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1>}> ({ omp.terminator }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{expects its region to take its variables' types}}
  "omp.parallel"(%p) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1>, reduction_syms = [@r]}> ({ omp.terminator }) : (!llvm.ptr) -> ()
  return
}

// -----

func.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{expects its region to hold just one}}
  omp.wsloop { omp.terminator }
  return
}

// -----

func.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{expects the attribute 'omp.composite'}}
  omp.wsloop { omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield } } {omp.composite}
  return
}

// -----

func.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{a schedule of kind 'auto' takes no chunk size}}
  omp.wsloop schedule(auto = %n : i32) { omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield } }
  return
}

// -----

func.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{at most one modifier}}
  omp.wsloop schedule(static, simd, monotonic) { omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield } }
  return
}

// -----

func.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{expects a step, and a type}}
  omp.wsloop linear(%p = %n : !llvm.ptr) { omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield } }
  return
}

// -----

func.func @f(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{expects to stand directly in a loop wrapper}}
  omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield }
  return
}

// -----

func.func @f(%n: i32) {
  omp.wsloop {
    // expected-error @below {{collapses or tiles more than its 1 loops}}
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) collapse(2) { omp.yield }
  }
  return
}

// -----

func.func @f(%n: i32) {
  omp.wsloop {
    // expected-error @below {{expects at least one loop}}
    omp.loop_nest () : i32 = () to () step () { omp.yield }
  }
  return
}

// -----

func.func @f(%n: i32) {
  omp.wsloop {
    // expected-error @below {{expects a counter for each loop}}
    "omp.loop_nest"(%n, %n, %n) ({ ^bb0(%i: i64): omp.yield }) : (i32, i32, i32) -> ()
  }
  return
}

// -----

// expected-error @below {{expects its init region to take (f32)}}
omp.declare_reduction @r : f32 init {
^bb0(%a: i32):
  omp.yield(%a : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{expects its combiner region to take (i32, i32)}}
omp.declare_reduction @r : i32 init {
^bb0(%a: i32):
  omp.yield(%a : i32)
} combiner {
^bb0(%a: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{expects its init region to yield one value of type 'i32'}}
omp.declare_reduction @r : i32 init {
^bb0(%a: i32):
  omp.yield
} combiner {
^bb0(%a: i32, %b: i32):
  omp.yield(%a : i32)
}

// -----

// expected-error @below {{expects its atomic region to take two pointers}}
omp.declare_reduction @r : i32 init {
^bb0(%a: i32):
  omp.yield(%a : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  omp.yield(%a : i32)
} atomic {
^bb0(%a: i32, %b: i32):
  omp.yield
}
