/* Control that leaves or enters a function behind the optimiser's back: longjmp, signals and exit. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf landing;
static int progress;

static void dive(int depth) {
  progress += depth;
  if (depth == 0) longjmp(landing, 7);
  dive(depth - 1);
  progress = -1;
}

/* Inlining this would hand its caller a frame that returns twice. */
static int attempt(int depth) {
  volatile int tries = 0;
  int unchanged = depth * 3;
  if (setjmp(landing) != 0) printf("landed: try %d, progress %d, %d\n", tries, progress, unchanged);
  if (++tries < 4) dive(depth);
  return tries;
}

static void escape_if(int condition) {
  if (condition) longjmp(landing, 1);
}

/* Each store looks dead, or fit to sink out of the loop, unless the call is known to leave. */
static void count_until(int *counter, int limit) {
  for (int i = 0;; i++) {
    *counter = i;
    escape_if(i == limit);
    *counter = -1;
  }
}

static volatile sig_atomic_t signals_seen;
static void on_signal(int number) { signals_seen += number == SIGUSR1; }

static int last_words;
static void say_last_words(void) { printf("at exit: %d\n", last_words); }

static int divide_or_quit(int dividend, int divisor) {
  int sum = 0;
  for (int i = 0; i < 3; i++) {
    last_words = 40 + i;
    if (divisor == 0) exit(0);
    sum += dividend / divisor;
    last_words = 0;
  }
  return sum;
}

int main(int argc, char **argv) {
  int total = 0;
  for (int depth = 1; depth < 4; depth++) total += attempt(depth);
  printf("total %d\n", total);

  static int counter;
  if (setjmp(landing) == 0) count_until(&counter, 11 + argc);
  printf("counter %d\n", counter);

  signal(SIGUSR1, on_signal);
  while (signals_seen < 3) raise(SIGUSR1);
  printf("signals %d\n", (int)signals_seen);

  atexit(say_last_words);
  return divide_or_quit(100, argc - 1) + 1;
}
