// RUN: pyopt %s -allow-unregistered-dialect | FileCheck %s
// RUN: pyopt %s -allow-unregistered-dialect --emit-bytecode | pyopt -allow-unregistered-dialect | FileCheck %s
// RUN: not pyopt %s 2>&1 | FileCheck %s --check-prefix=REFUSED

// Stored IR may hold any name of a dialect that passed through when it was written.
// CHECK: "tosa.sine"() {a = #complex.other<1>, b = #dlti.other<2>, c = !tosa.other, d = !quant.other<3>}
// CHECK: "complex.other"
// CHECK: "tm_tensor.other"
// REFUSED: error: {{.*}}'tosa.sine'{{.*}}did you mean 'tosa.sin'?
"tosa.sine"() {a = #complex.other<1>, b = #dlti.other<2>, c = !tosa.other, d = !quant.other<3>} : () -> ()
"complex.other"() : () -> ()
"tm_tensor.other"() : () -> ()
