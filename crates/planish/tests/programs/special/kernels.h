/* Runs small kernels for many trip counts, with their arrays against an unmapped page at either end, and then
   overlapping by many distances. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

struct kernel {
  const char *name;
  u64 (*run)(void *o, void *a, void *b, int n, int k);
  int (*reach)(int n);
  int out_size, in_size, out_is_float, in_is_float, may_overlap;
};

static struct kernel kernels[128];
static int kernel_count;

/* A loop that touches at most the first `REACH` elements of `o`, `a` and `b`, and leaves a result in `r`. */
#define KERNEL(NAME, OUT, IN, REACH, ...)                                                                              \
  u64 NAME(void *out, void *first, void *second, int n, int k) {                                                       \
    OUT *o = out;                                                                                                      \
    IN *a = first, *b = second;                                                                                        \
    u64 r = 0;                                                                                                         \
    __VA_ARGS__;                                                                                                       \
    return r;                                                                                                          \
  }                                                                                                                    \
  static int NAME##_reach(int n) { return REACH; }                                                                     \
  __attribute__((constructor)) static void NAME##_add(void) {                                                          \
    int may_overlap = __builtin_types_compatible_p(OUT, IN) || (sizeof(OUT) == 1 && !(IN)0.5);                         \
    kernels[kernel_count++] =                                                                                          \
        (struct kernel){#NAME, NAME, NAME##_reach, sizeof(OUT), sizeof(IN), !!(OUT)0.5, !!(IN)0.5, may_overlap};       \
  }
#define EACH for (int i = 0; i < n; i++)
#define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))
#define REASSOCIATE _Pragma("clang fp reassociate(on)")

enum { ROOM = 1 << 17 };
static u32 seed = 1;

static void fill(u8 *at, int count, int size, int is_float) {
  for (int i = 0; i < count; i++, at += size) {
    u64 bits = (seed = seed * 1664525 + 1013904223) * 0x9e3779b97f4a7c15;
    double whole = (int)(bits >> 58) - 32;
    float single = whole;
    bits ^= bits >> 32;
    memcpy(at, !is_float ? (void *)&bits : size == 4 ? (void *)&single : &whole, size);
  }
}

static u64 hash(u64 sum, const u8 *bytes, int count) {
  while (count--) sum = (sum ^ *bytes++) * 0x100000001b3;
  return sum;
}

static u64 run(const struct kernel *kernel, u8 *o, u8 *a, u8 *b, int n) {
  int reach = kernel->reach(n);
  fill(o, reach, kernel->out_size, kernel->out_is_float);
  fill(a, reach, kernel->in_size, kernel->in_is_float);
  fill(b, reach, kernel->in_size, kernel->in_is_float);
  u64 result = kernel->run(o, a, b, n, seed >> 29);
  return hash(hash(result, o, reach * kernel->out_size), b, reach * kernel->in_size);
}

int main(void) {
  static const int counts[] = {0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 23, 31, 32, 33, 40, 63, 64, 65, 100, 128, 157};
  static const int distances[] = {-64, -32, -31, -16, -8, -7, -4, -3, -2, -1, 0, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 63};
  u8 *all = mmap(0, 7 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  u8 *o = all + ROOM, *a = all + 3 * ROOM, *b = all + 5 * ROOM;
  for (u8 *room = o; room <= b; room += 2 * ROOM) mprotect(room, ROOM, PROT_READ | PROT_WRITE);
  for (const struct kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++) {
    u64 apart = 0, overlapping = 0;
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
      int n = counts[i], out = ROOM - kernel->reach(n) * kernel->out_size, in = ROOM - kernel->reach(n) * kernel->in_size;
      apart = apart * 31 + run(kernel, o, a, b, n);
      apart = apart * 31 + run(kernel, o + out, a + in, b + in, n);
      for (size_t j = 0; j < sizeof distances / sizeof *distances && kernel->may_overlap && in > ROOM * 3 / 4; j++) {
        u8 *middle = a + ROOM / 2, *shifted = middle + distances[j] * kernel->out_size;
        overlapping = overlapping * 31 + run(kernel, shifted, middle, b, n);
        overlapping = overlapping * 31 + run(kernel, shifted, a, middle, n);
      }
    }
    printf("%s %llx %llx\n", kernel->name, (unsigned long long)apart, (unsigned long long)overlapping);
  }
}
