// RUN: pyopt %s -mlir-print-debuginfo | pyopt -mlir-print-debuginfo -mlir-print-local-scope | FileCheck %s --check-prefix=CUSTOM
// RUN: pyopt %s -mlir-print-debuginfo -mlir-print-local-scope -mlir-print-op-generic | FileCheck %s
// RUN: pyopt %s -mlir-print-debuginfo | FileCheck %s --check-prefix=ALIASES

// Wherever a loop names an argument of its body, a location may follow. Only affine.for prints it there again.
func.func @arguments(%n: index, %t: tensor<4xf32>, %go: i1) {
  // CUSTOM: affine.for %{{.*}} loc("counter") = 0 to 4 iter_args
  // CHECK: (%{{.*}}: index loc("counter"), %{{.*}}: index loc("carried")):
  affine.for %i loc("counter") = 0 to 4 iter_args(%x loc("carried") = %n) -> index {
    affine.yield %x : index
  }
  // CHECK: (%{{.*}}: index loc("row"), %{{.*}}: index loc("column")):
  affine.parallel (%i loc("row"), %j loc("column")) = (0, 0) to (4, 4) {
  }
  // CHECK: (%{{.*}}: index loc("lane")):
  scf.parallel (%i loc("lane")) = (%n) to (%n) step (%n) {
  }
  // CHECK: (%{{.*}}: index loc("thread"), %{{.*}}: tensor<4xf32> loc("shared")):
  scf.forall (%i loc("thread")) in (4) shared_outs(%out loc("shared") = %t) -> tensor<4xf32> {
  }
  // CHECK: (%{{.*}}: index loc("state")):
  scf.while (%x loc("state") = %n) : (index) -> () {
    scf.condition(%go)
  } do {
    scf.yield %n : index
  }
  return
}

// The op in a mask shows no location, but its alias is defined.
// ALIASES: #loc{{[0-9]+}} = loc("masked")
func.func @mask(%v: vector<8xi32>, %m: vector<8xi1>) -> i32 {
  %sum = vector.mask %m { vector.reduction <add>, %v : vector<8xi32> into i32 loc("masked") } : vector<8xi1> -> i32
  return %sum : i32
}
