/* Atomic and volatile accesses, which must be neither merged, hoisted nor dropped, nor let plain ones move past. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

enum { WORKERS = 3, ROUNDS = 20000 };

static atomic_int started, turn;
static atomic_flag lock = ATOMIC_FLAG_INIT;
static atomic_long relaxed_total, largest;
static long locked_total, message;
static _Thread_local long own_total = 5;

static void raise_to(atomic_long *maximum, long value) {
  long seen = atomic_load_explicit(maximum, memory_order_relaxed);
  while (seen < value && !atomic_compare_exchange_weak(maximum, &seen, value)) {}
}

static void *work(void *argument) {
  int id = (int)(long)argument;
  /* Nothing in this loop writes memory, yet it ends. */
  while (!atomic_load_explicit(&started, memory_order_acquire)) {}
  for (int i = 0; i < ROUNDS; i++) {
    atomic_fetch_add_explicit(&relaxed_total, i, memory_order_relaxed);
    raise_to(&largest, (long)i * (id + 1));
    while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire)) sched_yield();
    locked_total += id + 1;
    atomic_flag_clear_explicit(&lock, memory_order_release);
    own_total += id;
  }
  while (atomic_load_explicit(&turn, memory_order_relaxed) != id) {}
  atomic_thread_fence(memory_order_acquire);
  message = message * 10 + id;
  atomic_store_explicit(&turn, id + 1, memory_order_release);
  return (void *)own_total;
}

static volatile int released;
static void *release(void *unused) {
  released = 1;
  return NULL;
}

int main(void) {
  pthread_t threads[WORKERS];
  for (long id = 0; id < WORKERS; id++) pthread_create(&threads[id], NULL, work, (void *)id);
  message = 9;
  atomic_store_explicit(&started, 1, memory_order_release);
  while (atomic_load_explicit(&turn, memory_order_acquire) != WORKERS) {}
  printf("message %ld\n", message);
  for (int id = 0; id < WORKERS; id++) {
    void *result;
    pthread_join(threads[id], &result);
    printf("worker %ld\n", (long)result);
  }
  printf("%ld %ld %ld %ld\n", relaxed_total, largest, locked_total, own_total);

  pthread_create(&threads[0], NULL, release, NULL);
  while (!released) {}
  return pthread_join(threads[0], NULL);
}
