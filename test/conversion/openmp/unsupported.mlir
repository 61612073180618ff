// RUN: pyopt %s -split-input-file -allow-unregistered-dialect -verify-diagnostics -convert-to-llvm -lower-openmp

func.func @hints(%n: i32, %p: !llvm.ptr) {
  %many = arith.constant 5000 : i32
  // expected-warning @below {{the clause 'allocate' has no effect}}
  // expected-warning @below {{the clause 'proc_bind' has no effect}}
  // expected-warning @below {{a team has from 1 to 1024 threads, and not 5000}}
  omp.parallel allocate(%n : i32 -> %p : !llvm.ptr) num_threads(%many : i32) proc_bind(close) {
    // expected-warning @below {{the clause 'schedule' has no effect}}
    omp.wsloop schedule(dynamic) {
      // expected-warning @below {{the clause 'tiles' has no effect}}
      omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) tiles(4) {
        llvm.store %i, %p : i32, !llvm.ptr
        omp.yield
      }
    }
    omp.terminator
  }
  return
}

// -----

func.func @barrier_in_a_loop(%n: i32, %p: !llvm.ptr) {
  // expected-warning @below {{runs on one thread, because its threads would wait for each other after a loop}}
  omp.parallel num_threads(%n : i32) {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    scf.for %t = %zero to %n step %one : i32 {
      omp.wsloop {
        omp.loop_nest (%i) : i32 = (%t) to (%n) step (%one) {
          llvm.store %i, %p : i32, !llvm.ptr
          omp.yield
        }
      }
    }
    omp.terminator
  }
  return
}

// -----

func.func @orphan(%n: i32, %p: !llvm.ptr) {
  omp.wsloop {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      llvm.store %i, %p : i32, !llvm.ptr
      omp.yield
    }
  }
  return
}

func.func @caller(%n: i32, %p: !llvm.ptr) {
  // expected-warning @below {{because it may call a function that shares out a loop}}
  omp.parallel num_threads(%n : i32) {
    func.call @orphan(%n, %p) : (i32, !llvm.ptr) -> ()
    omp.terminator
  }
  return
}

// -----

func.func @private(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{has a 'private' clause, which pyopt cannot run}}
  omp.parallel private(@copy %p -> %own : !llvm.ptr) {
    llvm.store %n, %own : i32, !llvm.ptr
    omp.terminator
  }
  return
}

// -----

func.func @linear(%n: i32, %p: !llvm.ptr) {
  // expected-error @below {{has a 'linear' clause, which pyopt cannot run}}
  omp.wsloop linear(%p = %n : !llvm.ptr) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      omp.yield
    }
  } {linear_var_types = [i32]}
  return
}

// -----

func.func @other_op() {
  omp.parallel {
    // expected-error @below {{'omp.barrier' op cannot be lowered to LLVM}}
    "omp.barrier"() : () -> ()
    omp.terminator
  }
  return
}
