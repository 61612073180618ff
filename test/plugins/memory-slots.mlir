// RUN: pyopt %s --load-dialect-plugin=%S/Inputs/cells.py -sroa -mem2reg | FileCheck %s

// CHECK-LABEL: @f(
// CHECK-NEXT: %[[FRESH:.*]] = "cells.fresh"
// CHECK-NEXT: return %arg0, %[[FRESH]]
func.func @f(%x: i8) -> (i8, i8) {
  %row = "cells.new"() <{count = 3}> : () -> i8
  "cells.set"(%row, %x) <{at = 2}> : (i8, i8) -> ()
  %a = "cells.get"(%row) <{at = 2}> : (i8) -> i8
  %b = "cells.get"(%row) <{at = 0}> : (i8) -> i8
  return %a, %b : i8, i8
}
