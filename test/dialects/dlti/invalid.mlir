// RUN: pyopt %s -split-input-file -verify-diagnostics

// expected-error @below {{the key "a" is given twice}}
module attributes {my.map = #dlti.map<"a" = 1, "a" = 2>} {}

// -----

// expected-error @below {{a key cannot be empty}}
module attributes {my.map = #dlti.map<"" = 1>} {}

// -----

// expected-error @below {{expected a type or a string}}
module attributes {my.map = #dlti.map<1 = 1>} {}

// -----

// expected-error @below {{expected 'key = value'}}
module attributes {my.map = #dlti.map<"a">} {}

// -----

// expected-error @below {{at least one entry}}
module attributes {my.device = #dlti.target_device_spec<>} {}

// -----

// expected-error @below {{are strings}}
module attributes {my.device = #dlti.target_device_spec<i32 = 1>} {}

// -----

// expected-error @below {{expected a '#dlti.target_device_spec'}}
module attributes {my.system = #dlti.target_system_spec<"CPU" = 1>} {}

// -----

// expected-error @below {{not supported by the dlti dialect}}
module attributes {dlti.size = 1} {}

// -----

// expected-error @below {{expected to be a '#dlti.map'}}
module attributes {dlti.map = 1} {}

// -----

// expected-error @below {{is not a known entry}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.size" = 1>} {}

// -----

// expected-error @below {{neither "big" nor "little"}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "middle">} {}

// -----

// expected-error @below {{has no number of bits}}
module attributes {dlti.dl_spec = #dlti.dl_spec<index = "wide">} {}

// -----

// expected-error @below {{cannot be given a layout}}
module attributes {dlti.dl_spec = #dlti.dl_spec<tensor<f32> = 1>} {}

// -----

// expected-error @below {{needs 1 or 2 elements}}
module attributes {dlti.dl_spec = #dlti.dl_spec<i32 = 32>} {}

// -----

// expected-error @below {{needs 3 or 4 elements}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<64> : vector<2xi64>>} {}

// -----

// expected-error @below {{prefers an alignment below}}
module attributes {dlti.dl_spec = #dlti.dl_spec<f32 = dense<[64, 32]> : vector<2xi64>>} {}
