// RUN: pyopt %s -allow-unregistered-dialect -split-input-file -verify-diagnostics

func.func @f() {
  // expected-error@below {{use of undeclared SSA value name '%a'}}
  "x.use"(%a) : (i1) -> ()
  return
}

// -----

// expected-note@below {{prior use here}}
func.func @f(%a: i1) {
  // expected-error@below {{expects different type than prior uses}}
  "x.use"(%a) : (i8) -> ()
  return
}

// -----

// expected-note@below {{previously defined here}}
func.func @f(%a: i1) {
  // expected-error@below {{redefinition of SSA value '%a'}}
  %a = "x.make"() : () -> i1
  return
}

// -----

func.func @f(%a: i1) {
  // expected-error@below {{reference to invalid result number}}
  "x.use"(%a#1) : (i1) -> ()
  return
}

// -----

func.func @f() {
  // expected-error@below {{reference to an undefined block}}
  "x.jump"()[^nowhere] : () -> ()
}

// -----

func.func @f() {
  // expected-error@below {{block with no terminator}}
  %a = arith.constant 1 : i8
}

// -----

func.func @f() {
  // expected-error@below {{must be the last operation}}
  return
  return
}

// -----

func.func @f(%c: i1) -> i8 {
  cf.cond_br %c, ^a, ^b
^a:
  // expected-note@+1 {{operand defined here}}
  %x = arith.constant 1 : i8
  cf.br ^b
^b:
  // expected-error@below {{does not dominate this use}}
  return %x : i8
}

// -----

%x = arith.constant 1 : i8
// expected-note@+1 {{isolation}}
func.func @f() -> i8 {
  // expected-error@below {{using value defined outside the region}}
  return %x : i8
}

// -----

// expected-note@+1 {{existing symbol}}
func.func private @f()
// expected-error@below {{redefinition of symbol named 'f'}}
func.func private @f()

// -----

func.func @f() {
  // expected-error@below {{'g' does not reference a valid function}}
  call @g() : () -> ()
  return
}

// -----

// expected-error@below {{expected 2 operands}}
"arith.addi"() : () -> i8

// -----

// expected-error@below {{unregistered operation 'arith.nothing'}}
"arith.nothing"() : () -> ()

// -----

// expected-error@below {{out of range}}
"x.y"() {a = 256 : i8} : () -> ()

// -----

// expected-note@below {{trailing dot}}
// expected-error@below {{unexpected decimal integer literal}}
"x.y"() {a = 1 : f32} : () -> ()

// -----

// expected-error@below {{duplicate key 'a'}}
"x.y"() {a, a} : () -> ()

// -----

// expected-error@below {{does not match type}}
"x.y"() {a = dense<[1, 2]> : tensor<3xi8>} : () -> ()

// -----

// expected-error@below {{not contained within}}
"x.y"() {a = sparse<[[5]], [1]> : tensor<3xi8>} : () -> ()

// -----

// expected-error@below {{non-affine expression}}
"x.y"() {a = affine_map<(i, j) -> (i * j)>} : () -> ()

// -----

// expected-error@below {{unknown escape}}
"x.y"() {a = "\q"} : () -> ()

// -----

// expected-error@below {{positive constant sizes}}
"x.y"() : () -> vector<0xf32>

// -----

// expected-error@below {{layout mismatch}}
"x.y"() : () -> memref<2xf32, strided<[1, 1]>>

// -----

// expected-error@below {{undefined symbol alias id 'missing'}}
"x.y"() : () -> !missing

// -----

// expected-error@below {{was never defined}}
"x.y"() : () -> () loc(#missing)
