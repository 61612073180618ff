// One object gives, at each vector length, what that length gives when it is fixed at compile time.
// REQUIRES: qemu-aarch64
// RUN: pyopt %S/Inputs/scalable.mlir --emit=obj --target=aarch64-linux-gnu --features=+sve -o %t.o
// RUN: aarch64-linux-gnu-gcc -static %t.o -o %t
// RUN: qemu-aarch64 -cpu max,sve128=on %t | FileCheck %S/scalable.mlir --check-prefix=ONE
// RUN: qemu-aarch64 -cpu max,sve256=on %t | FileCheck %S/scalable.mlir --check-prefix=TWO
