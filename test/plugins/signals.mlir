// The example dialect, through passes that have never heard of it.
// DEFINE: %{pyopt} = pyopt %s --load-dialect-plugin=%S/../../examples/signals.py
// RUN: %{pyopt} -sccp | FileCheck %s --check-prefix=SCCP
// RUN: %{pyopt} -inline | FileCheck %s --check-prefix=INLINE
// RUN: %{pyopt} -loop-invariant-code-motion | FileCheck %s --check-prefix=LICM
// RUN: %{pyopt} -one-shot-bufferize=bufferize-function-boundaries | FileCheck %s --check-prefix=BUFFERS
// RUN: %{pyopt} -one-shot-bufferize=bufferize-function-boundaries \
// RUN:   | pyopt --load-dialect-plugin=%S/../../examples/signals.py --interpret | FileCheck %s
// RUN: %{pyopt} --interpret | FileCheck %s
// RUN: %{pyopt} --run | FileCheck %s
// RUN: %{pyopt} --run -O0 | FileCheck %s
// RUN: %{pyopt} -sccp -inline -loop-invariant-code-motion -one-shot-bufferize --check-passes --run | FileCheck %s

// SCCP-LABEL: func.func private @twice
// SCCP:         %[[NINE:.*]] = sig.gain 9.0
// SCCP:         return %[[NINE]]
// INLINE-NOT: @twice
func.func private @twice(%gain: !sig.gain) -> !sig.gain {
  %both = sig.chain %gain, %gain
  return %both : !sig.gain
}

// One value stays the same round the loop, and the other grows.
// SCCP-LABEL: func.func @gains
// SCCP:         %[[NINE:.*]] = sig.gain 9.0
// SCCP:         %[[LOOP:.*]]:2 = sig.repeat
// SCCP:           sig.chain %{{.*}}, %[[NINE]]
// SCCP:         return %[[NINE]], %[[LOOP]]#1
// INLINE-LABEL: func.func @gains
// INLINE-NOT:     sig.apply
// INLINE:         return
func.func @gains(%count: index) -> (!sig.gain, !sig.gain) {
  %one = sig.gain 1.0
  %three = sig.gain 3.0
  %nine = sig.gain 9.0
  %last:2 = sig.repeat %count from %nine, %one : !sig.gain, !sig.gain {
  ^bb0(%same: !sig.gain, %growing: !sig.gain):
    %again = sig.apply @twice(%three) : (!sig.gain) -> !sig.gain
    %grown = sig.chain %growing, %same
    sig.yield %again, %grown : !sig.gain, !sig.gain
  }
  return %last#0, %last#1 : !sig.gain, !sig.gain
}

// LICM-LABEL: func.func @boost
// LICM:         sig.chain
// LICM:         sig.repeat
// LICM:           sig.amplify
// The loop updates its argument in place.
// BUFFERS-LABEL: func.func @boost
// BUFFERS-NOT:     memref.alloc
// BUFFERS:         sig.repeat %arg2 from %arg0
// BUFFERS-NEXT:    ^bb0(%[[OLD:.*]]: memref
// BUFFERS-NOT:     memref.alloc
// BUFFERS:           memref.store %{{.*}}, %[[OLD]]
func.func @boost(%signal: tensor<2xf32>, %gain: !sig.gain, %count: index) -> tensor<2xf32> {
  %first = arith.constant 0 : index
  %boosted = sig.repeat %count from %signal : tensor<2xf32> {
  ^bb0(%old: tensor<2xf32>):
    %square = sig.chain %gain, %gain
    %sample = tensor.extract %old[%first] : tensor<2xf32>
    %louder = sig.amplify %sample by %square
    %new = tensor.insert %louder into %old[%first] : tensor<2xf32>
    sig.yield %new : tensor<2xf32>
  }
  return %boosted : tensor<2xf32>
}

// A window that is only read is no copy.
// BUFFERS-LABEL: func.func @peek
// BUFFERS-NEXT:    arith.constant
// BUFFERS-NEXT:    %[[VIEW:.*]] = memref.subview %arg0[%arg1] [2] [1]
// BUFFERS-NEXT:    memref.load %[[VIEW]]
func.func @peek(%signal: tensor<4xf32>, %start: index) -> f32 {
  %second = arith.constant 1 : index
  %window = sig.window %signal[%start] : tensor<4xf32> to tensor<2xf32>
  %sample = tensor.extract %window[%second] : tensor<2xf32>
  return %sample : f32
}

// The signal is read after its window is boosted, so that is copied first.
// BUFFERS-LABEL: func.func @main
// BUFFERS:         %[[VIEW:.*]] = memref.subview
// BUFFERS:         memref.copy %[[VIEW]]
// BUFFERS:         sig.apply @boost
// CHECK:      4.800000e+01
// CHECK-NEXT: 3.000000e+00
// CHECK-NEXT: 1.620000e+02
func.func @main() -> (f32, f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %two = arith.constant 2.0 : f32
  %three = arith.constant 3.0 : f32
  %signal = tensor.from_elements %two, %two, %three, %two : tensor<4xf32>
  %window = sig.window %signal[%c2] : tensor<4xf32> to tensor<2xf32>
  %double = sig.gain 2.0
  %boosted = sig.apply @boost(%window, %double, %c2) : (tensor<2xf32>, !sig.gain, index) -> tensor<2xf32>
  %loud = tensor.extract %boosted[%c0] : tensor<2xf32>
  %quiet = sig.apply @peek(%signal, %c1) : (tensor<4xf32>, index) -> f32
  %gains:2 = sig.apply @gains(%c2) : (index) -> (!sig.gain, !sig.gain)
  %grown = sig.amplify %two by %gains#1
  return %loud, %quiet, %grown : f32, f32, f32
}
