#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST = 40 };
typedef void Body(void *context, int64_t begin, int64_t end);
static void (*parallel_for)(Body *, void *, int64_t count, int64_t threads);

static void visit(void *visits, int64_t begin, int64_t end) {
  for (int64_t i = begin; i < end; i++) ((int *)visits)[i]++;
}

/* Whether each index below the count is visited once, and no other at all. */
static int covers(void) {
  for (int count = 0; count < MOST; count++)
    for (int threads = 0; threads < 6; threads++) {
      int visits[MOST] = {0};
      parallel_for(visit, visits, count, threads);
      for (int i = 0; i < MOST; i++)
        if (visits[i] != (i < count)) return 0;
    }
  return 1;
}

static void sign(void *who, int64_t begin, int64_t end) { ((pthread_t *)who)[begin] = pthread_self(); }

static int spreads(void) {
  pthread_t who[3];
  parallel_for(sign, who, 3, 3);
  return who[0] != who[1] && who[1] != who[2] && who[0] != who[2];
}

static void nest(void *ok, int64_t begin, int64_t end) { ((int *)ok)[begin] = covers(); }

static void *beside(void *ok) {
  *(int *)ok = covers();
  return NULL;
}

static void report(const char *what, int ok) { printf("%s: %s\n", what, ok ? "ok" : "FAILED"); }

int main(int argc, char **argv) {
  void *library = dlopen(argv[1], RTLD_NOW);
  parallel_for = dlsym(library, "parallel_for");
  report("shares", covers());
  report("on several threads", spreads());

  int ok[2] = {0, 0};
  parallel_for(nest, ok, 2, 2);
  report("nested", ok[0] && ok[1]);

  pthread_t other;
  ok[0] = 0;
  pthread_create(&other, NULL, beside, ok);
  ok[1] = covers();
  pthread_join(other, NULL);
  report("from several threads", ok[0] && ok[1]);

  int status;
  if (fork() == 0) _exit(!(covers() && spreads()));
  wait(&status);
  report("after fork", status == 0);

  /* A worker that outlived its code would crash the process. */
  spreads();
  dlclose(library);
  usleep(20000);
  report("after unloading", 1);
  return 0;
}
