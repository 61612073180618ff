// DEFINE: %{pyopt} = pyopt --load-dialect-plugin=%S/../../examples/modular.py -split-input-file -verify-diagnostics
// RUN: %{pyopt} %s -ignore-wording
// RUN: not %{pyopt} %s 2>&1 | FileCheck %s --check-prefix=STRICT
// RUN: sed 's/error @below \(..other words\)/warning @below \1/' %s | not %{pyopt} -ignore-wording 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SEVERITY
// RUN: sed 's/error @below \(..other words\)/error @+2 \1/' %s | not %{pyopt} -ignore-wording 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SEVERITY
// RUN: sed 's/not a residue/unlike/; s/must be above/exceeds/' %s | not %{pyopt} -ignore-wording 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLUGIN
// RUN: echo | pyopt -ignore-wording 2>&1 | FileCheck %s --check-prefix=UNUSED

// STRICT:   error: unexpected error: 'arith.addi' op
// SEVERITY: error: unexpected error: 'arith.addi' op
// PLUGIN:   error: unexpected error: 'mod.constant' op
// PLUGIN:   error: unexpected error: {{.*}}modulus
// UNUSED:   '--ignore-wording' has no effect without '--verify-diagnostics'

// expected-note @below {{a note that pyopt lacks}}
func.func @f(%x: f32) {
  // expected-error @below {{other words}}
  %y = arith.addi %x, %x : f32
  return
}

// -----

// expected-error @below {{is not a residue}}
%0 = mod.constant 20 : !mod.int<13>

// -----

// expected-error @below {{the modulus must be above 1}}
func.func private @f(!mod.int<0>)
