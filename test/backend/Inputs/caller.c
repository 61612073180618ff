#include <stdio.h>
#include <stdlib.h>

#include "kernels.h"

int main(void) {
  float numbers[] = {1, 2, 3, 4, 5, 6};
  memref_2d_f32 a = {numbers, numbers, 0, {2, 3}, {3, 1}}, b = {numbers, numbers, 0, {3, 2}, {2, 1}}, c;
  _mlir_ciface_product(&c, &a, &b);
  printf("product %dx%d: %g %g %g %g\n", (int)c.sizes[0], (int)c.sizes[1], c.aligned[0], c.aligned[1], c.aligned[2],
         c.aligned[3]);
  free(c.allocated);

  int32_t tens[] = {0, 10, 20, 30, 40, 50};
  printf("element %d\n", element(tens, tens, /*offset=*/1, /*size=*/3, /*stride=*/2, 2));

  halve_results halved;
  _mlir_ciface_halve(&halved, 7);
  printf("halve %g %d\n", halved.result0, halved.result1);
  return 0;
}
