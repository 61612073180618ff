// RUN: pyopt %s -split-input-file -allow-unregistered-dialect -verify-roundtrip 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=WARN < %t

// Bytecode holds the first one's properties as plain attributes, and that is no failure.
// CHECK: "gpu.thread_id"() <{dimension = #gpu<dim x>}> {note}
// CHECK: "some.op"() <{size = 1 : i64}>
%0 = "gpu.thread_id"() <{dimension = #gpu<dim x>}> {note} : () -> index
"some.op"() <{size = 1}> : () -> ()

// -----

// CHECK: "gpu.barrier"() <4 : i64>
// WARN: warning: only the text makes the round trip, since 'gpu.barrier' op has properties that bytecode
"gpu.barrier"() <4> : () -> ()

// -----

// CHECK: "omp.wsloop"() <{schedule_val = #omp<schedulekind Static>}>
// WARN: warning: the ops of omp pass through as unregistered
// WARN-NOT: warning:
"omp.wsloop"() <{schedule_val = #omp<schedulekind Static>}> : () -> ()
