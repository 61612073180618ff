// RISC-V counts `vscale` in units of 64 bits.
// REQUIRES: qemu-riscv64
// RUN: pyopt %S/Inputs/scalable.mlir --emit=obj --target=riscv64-linux-gnu --features=+v -o %t.o
// RUN: riscv64-linux-gnu-gcc -static %t.o -o %t
// RUN: qemu-riscv64 -cpu rv64,v=true,vlen=128 %t | FileCheck %S/scalable.mlir --check-prefix=TWO
