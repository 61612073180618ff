// RUN: pyopt %s -allow-unregistered-dialect -topological-sort | FileCheck %s

// CHECK: "x.free"
// CHECK-NEXT: "x.source"
// CHECK-NEXT: "x.nested"
// CHECK: "x.user"
// CHECK-NEXT: "x.ping"
// CHECK-NEXT: "x.pong"
%ping = "x.ping"(%pong) : (i1) -> i1
"x.nested"() ({ "x.inner"(%source) : (i1) -> () }) : () -> ()
"x.user"(%source) : (i1) -> ()
"x.free"() : () -> ()
%source = "x.source"() : () -> i1
%pong = "x.pong"(%ping) : (i1) -> i1
