"""Elementary functions on vectors as inline arithmetic. LLVM would call libm once for each lane."""
