// RUN: pyopt %s -lower-vector-to-from-elements-to-shuffle-tree --check-passes | FileCheck %s

// CHECK-LABEL: @three_sources
// CHECK-NEXT: %[[LEFT:.*]] = vector.shuffle %arg1, %arg0 [2, 3, -1, 0]
// CHECK-NEXT: %[[RIGHT:.*]] = vector.shuffle %arg2, %arg2 [0, -1, 0, -1]
// CHECK-NEXT: vector.shuffle %[[LEFT]], %[[RIGHT]] [0, 1, 4, 3, 6]
func.func @three_sources(%a: vector<2xi8>, %b: vector<3xi8>, %c: vector<1xi8>) -> vector<5xi8> {
  %x:2 = vector.to_elements %a : vector<2xi8>
  %y:3 = vector.to_elements %b : vector<3xi8>
  %z = vector.to_elements %c : vector<1xi8>
  %r = vector.from_elements %y#2, %x#0, %z, %y#0, %z : vector<5xi8>
  return %r : vector<5xi8>
}

// CHECK-LABEL: @with_a_scalar
// CHECK: vector.from_elements
func.func @with_a_scalar(%a: vector<2xi8>, %s: i8) -> vector<2xi8> {
  %x:2 = vector.to_elements %a : vector<2xi8>
  %r = vector.from_elements %x#1, %s : vector<2xi8>
  return %r : vector<2xi8>
}

// CHECK-LABEL: @not_a_row
// CHECK: vector.from_elements
func.func @not_a_row(%a: vector<2x1xi8>) -> vector<2xi8> {
  %x:2 = vector.to_elements %a : vector<2x1xi8>
  %r = vector.from_elements %x#1, %x#0 : vector<2xi8>
  return %r : vector<2xi8>
}
