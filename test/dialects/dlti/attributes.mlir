// RUN: pyopt %s -split-input-file | pyopt -split-input-file | FileCheck %s
// RUN: pyopt %s -split-input-file -mlir-print-op-generic | pyopt -split-input-file | FileCheck %s

// CHECK: dlti.dl_spec = #dlti.dl_spec<index = 64 : i64, "dlti.endianness" = "little", f80 = dense<128> : vector<2xi64>,
// CHECK-SAME: !llvm.ptr<270> = dense<32> : vector<4xi64>, "my.key" = [1],
// CHECK-SAME: "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<32, function_dependent = true>>
module attributes {dlti.dl_spec = #dlti.dl_spec<
  #dlti.dl_entry<index, 64>, #dlti.dl_entry<"dlti.endianness", "little">, f80 = dense<128> : vector<2xi64>,
  !llvm.ptr<270> = dense<32> : vector<4xi64>, "my.key" = [1],
  "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<32, function_dependent = true>>} {}

// -----

// CHECK: #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"L1" = 32768 : i32, "lanes" = 16 : i64>>
module attributes {dlti.target_system_spec = #dlti.target_system_spec<
  "CPU" = #dlti.target_device_spec<#dlti.dl_entry<"L1", 32768 : i32>, "lanes" = 16>>} {}

// -----

// CHECK: #[[MAP:.*]] = affine_map<(d0) -> (d0 + 1)>
// CHECK: dlti.map = #dlti.map<"inner" = #dlti.map<i32 = #[[MAP]]>, "none" = #dlti.map<>>, my.entry = #dlti.dl_entry<"a", unit>
func.func private @f() attributes {
  dlti.map = #dlti.map<"inner" = #dlti.map<i32 = affine_map<(i) -> (i + 1)>>, "none" = #dlti.map<>>,
  my.entry = #dlti.dl_entry<"a", unit>}
