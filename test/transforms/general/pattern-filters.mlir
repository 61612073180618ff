// RUN: pyopt %s -canonicalize | FileCheck %s --check-prefixes=CHECK,DIRECT,SELECT
// RUN: pyopt %s -canonicalize=disable-patterns=call_of_constant | FileCheck %s --check-prefixes=CHECK,INDIRECT,SELECT
// RUN: pyopt %s -canonicalize=enable-patterns=call_of_constant | FileCheck %s --check-prefixes=CHECK,DIRECT,IF
// RUN: pyopt %s -canonicalize=disable-patterns=call_of_constants 2>&1 | FileCheck %s --check-prefix=TYPO
// RUN: pyopt %s '-inline=op-pipelines=func.func(cse)' | FileCheck %s --check-prefixes=INDIRECT,IF
// RUN: pyopt %s '-inline=op-pipelines=llvm.func(cse)' | FileCheck %s --check-prefixes=CHECK,DIRECT,SELECT
// RUN: not pyopt %s -inline=op-pipelines=cse 2>&1 | FileCheck %s --check-prefix=BARE

// TYPO: warning: no pattern of '-canonicalize' is named 'call_of_constants'; did you mean 'call_of_constant'?
// BARE: error: option 'op-pipelines' of pass 'inline' takes pipelines like

func.func private @g()

// CHECK-NOT: arith.addi
// DIRECT:    call @g
// INDIRECT:  call_indirect
// SELECT:    arith.select
// IF:        scf.if
func.func @f(%c: i1, %x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %x, %zero : i32
  %g = constant @g : () -> ()
  call_indirect %g() : () -> ()
  %r = scf.if %c -> i32 {
    scf.yield %same : i32
  } else {
    scf.yield %y : i32
  }
  return %r : i32
}
