// Uses the dialect of modular.py.

func.func @power(%base: !mod.int<13>, %exponent: index) -> !mod.int<13> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = mod.constant 1 : !mod.int<13>
  %result = scf.for %i = %c0 to %exponent step %c1 iter_args(%product = %one) -> !mod.int<13> {
    %next = mod.mul %product, %base : !mod.int<13>
    scf.yield %next : !mod.int<13>
  }
  return %result : !mod.int<13>
}

func.func @main() -> !mod.int<13> {
  %four = mod.constant 4 : !mod.int<13>
  %five = mod.constant 5 : !mod.int<13>
  %base = mod.mul %four, %five : !mod.int<13>
  %exponent = arith.constant 5 : index
  %result = call @power(%base, %exponent) : (!mod.int<13>, index) -> !mod.int<13>
  return %result : !mod.int<13>
}
