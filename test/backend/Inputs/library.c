#include <stdint.h>
#include <stdio.h>

int64_t triple(int64_t n) { return 3 * n; }

void printI64(int64_t n) { printf("<%lld>\n", (long long)n); }
