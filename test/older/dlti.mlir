// RUN: pyopt %s -split-input-file --no-older-syntax-warning | FileCheck %s

// CHECK: #dlti.dl_spec<i64 = dense<[32, 64]> : vector<2xi64>, "dlti.stack_alignment" = 128 : i32>
module attributes {dlti.dl_spec = #dlti.dl_spec<
  #dlti.dl_entry<i64, dense<[32, 64]> : vector<2xi32>>, #dlti.dl_entry<"dlti.stack_alignment", 128 : i32>>} {}

// -----

// CHECK: #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"tile" = 32 : i32>>
module attributes {dlti.target_system_spec = #dlti.target_system_spec<
  "CPU" : #dlti.target_device_spec<#dlti.dl_entry<"tile", 32 : i32>>>} {}
