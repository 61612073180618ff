#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { M = 37, K = 29, N = 53 };

typedef struct {
  float *allocated, *aligned;
  int64_t offset, sizes[2], strides[2];
} matrix;

void _mlir_ciface_product(matrix *result, matrix *a, matrix *b);
float dot(float scale);

int main(void) {
  static float a[M * K], b[K * N];
  for (int i = 0; i < M * K; i++) a[i] = i % 7 - 3;
  for (int i = 0; i < K * N; i++) b[i] = i % 5 - 2;
  matrix left = {a, a, 0, {M, K}, {K, 1}}, right = {b, b, 0, {K, N}, {N, 1}}, c;
  _mlir_ciface_product(&c, &left, &right);

  int wrong = 0;
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++) {
      float sum = 0;
      for (int k = 0; k < K; k++) sum += a[i * K + k] * b[k * N + j];
      wrong += sum != c.aligned[c.offset + i * c.strides[0] + j * c.strides[1]];
    }
  free(c.allocated);
  printf("%d of %d elements differ\ndot %g\n", wrong, M * N, dot(7));
  return 0;
}
