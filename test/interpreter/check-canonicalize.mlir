// Functions that -canonicalize once got wrong for some input.
// RUN: pyopt %s --check-passes -canonicalize 2>&1 >/dev/null | FileCheck %s
// CHECK: check-passes: 1 agreed, 0 unchanged, 0 not checked

// Subtracting the offset from the least index must not wrap and switch lanes on.
func.func @slice_of_mask(%n: index) -> vector<3xi1> {
  %mask = vector.create_mask %n : vector<8xi1>
  %part = vector.extract_strided_slice %mask {offsets = [4], sizes = [3], strides = [1]} : vector<8xi1> to vector<3xi1>
  return %part : vector<3xi1>
}
