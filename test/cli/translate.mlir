// RUN: pyopt-translate --mlir-to-llvmir %s -split-input-file -verify-diagnostics | FileCheck %s
// RUN: not pyopt-translate %s 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: not pyopt-translate --import-llvm %s 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: pyopt-translate -mlir-to-llvmir %s -split-input-file -verify-diagnostics -mlir-print-debuginfo -mlir-timing -o %t 2>&1 | FileCheck %s --check-prefix=FLAGS

// NONE: error: name the translation to do: '--mlir-to-llvmir'
// ABSENT: error: '--import-llvm' is a translation of MLIR 22 that pyopt does not have
// FLAGS: warning: '--mlir-print-debuginfo' has no effect
// FLAGS: Translate MLIR to LLVMIR

// Symbols are kept as they are, used or not, and nothing is added for a target or from the run-time library.
//      CHECK: source_filename = "LLVMDialectModule"
//  CHECK-NOT: target
//      CHECK: %pair = type { i8, bfloat }
//      CHECK: @table = internal constant [2 x float] [float 1.000000e+00, float 2.000000e+00]
//      CHECK: declare void @printF32(float)
//      CHECK: define internal i8 @sin(%pair %0, bfloat %1) {
// CHECK-NEXT:   %3 = fadd fast bfloat %1, 0xR3F80
llvm.mlir.global internal constant @table(dense<[1.0, 2.0]> : tensor<2xf32>) : !llvm.array<2 x f32>
llvm.func @printF32(f32)
llvm.func internal @sin(%pair: !llvm.struct<"pair", (i8, bf16)>, %x: bf16) -> i8 {
  %one = llvm.mlir.constant(1.0 : bf16) : bf16
  %sum = llvm.fadd %x, %one {fastmathFlags = #llvm.fastmath<fast>} : bf16
  %first = llvm.extractvalue %pair[0] : !llvm.struct<"pair", (i8, bf16)>
  llvm.return %first : i8
}

// Blocks keep their order. Only instructions on constants alone are folded.
// CHECK-LABEL: define i64 @count(i64 %0) {
//  CHECK-NEXT:   br label %4
//       CHECK: 2:
//  CHECK-NEXT:   %3 = add i64 %5, 0
//  CHECK-NEXT:   ret i64 %3
//       CHECK: 4:
//  CHECK-NEXT:   %5 = phi i64 [ %6, %4 ], [ 12, %1 ]
llvm.func @count(%n: i64) -> i64 {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %end = llvm.getelementptr %null[3] : (!llvm.ptr) -> !llvm.ptr, f32
  %bytes = llvm.ptrtoint %end : !llvm.ptr to i64
  llvm.br ^loop(%bytes : i64)
^done:
  %same = llvm.add %i, %zero : i64
  llvm.return %same : i64
^loop(%i: i64):
  %next = llvm.add %i, %bytes : i64
  %more = llvm.icmp "slt" %next, %n : i64
  llvm.cond_br %more, ^loop(%next : i64), ^done
}

// -----

// The size of a scalable vector is no constant, and needs no such CPU here.
// CHECK: target triple = "aarch64-linux-gnu"
// CHECK: getelementptr <vscale x 4 x float>, ptr null, i32 1
module attributes {llvm.target_triple = "aarch64-linux-gnu"} {
  llvm.func @size() -> !llvm.ptr {
    %null = llvm.mlir.zero : !llvm.ptr
    %end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, vector<[4]xf32>
    llvm.return %end : !llvm.ptr
  }
}

// -----

// CHECK: define i8 @hints(ptr captures(none) %0) #0
// CHECK: load i8, ptr %0, align 1, !invariant.load
// CHECK: attributes #0 = { convergent noinline optnone "target-cpu"="znver3" }
// expected-warning @below {{the attribute 'inline_hint' is left out}}
llvm.func @hints(%p: !llvm.ptr {llvm.nocapture}) -> i8 attributes {convergent, inline_hint, no_inline, optimize_none, target_cpu = "znver3"} {
  %0 = llvm.load %p invariant : !llvm.ptr -> i8
  llvm.return %0 : i8
}

// expected-warning @below {{a nested module is left out}}
module {}

// -----

// expected-error @below {{is not in the llvm dialect}}
func.func private @f()
