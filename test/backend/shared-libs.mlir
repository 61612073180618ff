// REQUIRES: cc
// RUN: cc -shared -fPIC %S/Inputs/library.c -o %t.so
// RUN: pyopt %s --run -shared-libs=%t.so | FileCheck %s
// RUN: not pyopt %s --run 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not pyopt %s --run -shared-libs=%t.absent.so 2>&1 | FileCheck %s --check-prefix=ABSENT

// A library's function takes the place of the built-in one.
// CHECK: <21>
// MISSING: error: 'triple' is declared, but neither the module nor a library defines it
// ABSENT: error: cannot load a shared library: {{.*}}absent.so
func.func private @triple(i64) -> i64
func.func private @printI64(i64)

func.func @main() {
  %seven = arith.constant 7 : i64
  %n = call @triple(%seven) : (i64) -> i64
  call @printI64(%n) : (i64) -> ()
  return
}
