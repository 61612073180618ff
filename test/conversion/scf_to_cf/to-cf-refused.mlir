// RUN: pyopt %s -convert-scf-to-cf -verify-diagnostics

func.func @inside_a_single_block(%c: i1) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{cannot become branches inside 'affine.for'}}
    scf.if %c {}
  }
  return
}
