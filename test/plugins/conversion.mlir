// DEFINE: %{pyopt} = pyopt %s --load-dialect-plugin=%S/Inputs/geometry.py
// RUN: %{pyopt} -lower-plugin-ops | FileCheck %s --check-prefix=ALL
// RUN: %{pyopt} -lower-plugin-ops | not grep -e geo -e unit -e cast
// RUN: %{pyopt} -lower-plugin-ops=dialects=geo | FileCheck %s --check-prefix=GEO
// RUN: %{pyopt} -lower-plugin-ops=dialects=geo | not grep geo
// RUN: %{pyopt} -lower-plugin-ops=dialects=unit | FileCheck %s --check-prefix=UNIT
// RUN: %{pyopt} -lower-plugin-ops=dialects=unit -lower-plugin-ops=dialects=geo --run | FileCheck %s
// RUN: %{pyopt} --run | FileCheck %s
// RUN: %{pyopt} --interpret | FileCheck %s
// RUN: not %{pyopt} -lower-plugin-ops=dialects=geom 2>&1 | FileCheck %s --check-prefix=TYPO

// TYPO: there is no dialect 'geom'; did you mean 'geo'?

// Each part keeps the attributes of the whole, and a type of no parts leaves the signature.
// ALL:  func.func private @declared(i32 {a.b}, i32 {a.b}, f32 {a.c}) -> (i32, i32)
// GEO:  func.func private @declared(!unit.length {a.b}, !unit.length {a.b}, f32 {a.c}) -> (!unit.length, !unit.length)
// UNIT: func.func private @declared(!geo.point {a.b}, !geo.nothing, f32 {a.c}) -> !geo.point
func.func private @declared(!geo.point {a.b}, !geo.nothing, f32 {a.c}) -> !geo.point

// ALL-LABEL: func.func @turn
// ALL:         scf.for {{.*}} iter_args(%[[X:.*]] = %arg0, %[[Y:.*]] = %arg1) -> (i32, i32)
// ALL-NEXT:      scf.yield %[[Y]], %[[X]]
// ALL:         cf.cond_br %{{.*}}, ^bb1(%{{.*}}, %{{.*}} : i32, i32), ^bb1(%arg0, %arg1 : i32, i32)
func.func @turn(%start: !geo.point, %nothing: !geo.nothing, %count: index, %is_kept: i1) -> !geo.point {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = scf.for %i = %c0 to %count step %c1 iter_args(%point = %start) -> !geo.point {
    %flipped = geo.flip %point
    scf.yield %flipped : !geo.point
  }
  cf.cond_br %is_kept, ^done(%end : !geo.point), ^done(%start : !geo.point)
^done(%result: !geo.point):
  return %result : !geo.point
}

// A cast stays only where a lowered dialect meets the other.
// UNIT-LABEL: func.func @main
// UNIT:         %[[LENGTH:.*]] = builtin.unrealized_conversion_cast %c3_i32 : i32 to !unit.length
// UNIT:         geo.point %[[LENGTH]]
// CHECK:      4
// CHECK-NEXT: 3
// CHECK-NEXT: 4
func.func @main() -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %true = arith.constant true
  %x = unit.metres %three
  %y = unit.metres %four
  %point = geo.point %x, %y
  %nothing = geo.nothing
  %turned = func.call @turn(%point, %nothing, %c3, %true) : (!geo.point, !geo.nothing, index, i1) -> !geo.point
  %points = tensor.from_elements %point, %turned : tensor<2x!geo.point>
  %first = tensor.extract %points[%c0] : tensor<2x!geo.point>
  %chosen = arith.select %true, %turned, %first : !geo.point
  %a = geo.x %turned
  %b = geo.x %first
  %c = geo.x %chosen
  %0 = unit.number %a
  %1 = unit.number %b
  %2 = unit.number %c
  return %0, %1, %2 : i32, i32, i32
}
