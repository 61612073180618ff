// One object runs at two vector lengths.
// REQUIRES: qemu-aarch64
// RUN: pyopt %S/Inputs/scalable.mlir --emit=obj --target=aarch64-linux-gnu --features=+sve -o %t.o
// RUN: aarch64-linux-gnu-gcc -static %S/Inputs/entry.c %t.o -o %t
// RUN: qemu-aarch64 -cpu max,sve128=on %t | FileCheck %s --check-prefixes=SHORT,CHECK
// RUN: qemu-aarch64 -cpu max,sve512=on %t | FileCheck %s --check-prefixes=LONG,CHECK

// SHORT: {{^}}1{{$}}
// LONG: {{^}}4{{$}}
// CHECK-NEXT: 16206
// CHECK-NEXT: 16192
