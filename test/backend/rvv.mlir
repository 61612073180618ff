// One object runs at two vector lengths. RISC-V counts vscale in 64 bits.
// REQUIRES: qemu-riscv64
// RUN: pyopt %S/Inputs/scalable.mlir --emit=obj --target=riscv64-linux-gnu --features=+v -o %t.o
// RUN: riscv64-linux-gnu-gcc -static %S/Inputs/entry.c %t.o -o %t
// RUN: qemu-riscv64 -cpu rv64,v=true,vlen=128,vext_spec=v1.0 %t | FileCheck %s --check-prefixes=SHORT,CHECK
// RUN: qemu-riscv64 -cpu rv64,v=true,vlen=512,vext_spec=v1.0 %t | FileCheck %s --check-prefixes=LONG,CHECK

// SHORT: {{^}}2{{$}}
// LONG: {{^}}8{{$}}
// CHECK-NEXT: 16206
// CHECK-NEXT: 16192
