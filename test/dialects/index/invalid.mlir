// RUN: pyopt %s -split-input-file -verify-diagnostics

func.func @f(%a: i8) {
  // expected-error @below {{cast incompatible}}
  %0 = index.casts %a : i8 to i16
  return
}
