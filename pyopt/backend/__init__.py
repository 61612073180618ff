"""From the llvm dialect to machine code: LLVM IR, object files, the JIT and the run-time library."""
