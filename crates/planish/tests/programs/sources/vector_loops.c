/* Loops that can be vectorised, and some that only look so. Each runs for many trip counts, with its arrays against an
   unmapped page at either end, and then overlapping by many distances. */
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

/* Dependences. */
KERNEL(add, u32, u32, n, EACH o[i] = a[i] + b[i])
KERNEL(scale, double, double, n, EACH o[i] = o[i] * 0.5 + a[i] * k)
KERNEL(stencil, float, float, n + 2, EACH o[i + 1] = (a[i] + a[i + 1] + a[i + 2]) * 0.25f)
KERNEL(from_ahead, u32, u32, n + 1, EACH o[i] = o[i + 1] + a[i])
KERNEL(from_behind, u32, u32, n + 1, EACH o[i + 1] = o[i] * 3 + a[i])
KERNEL(four_behind, u16, u16, n + 4, EACH o[i + 4] = o[i] + 7)
KERNEL(by_distance, u8, u8, n + 8, EACH o[i + k] = o[i] + 1)
KERNEL(two_stores, u32, u32, n + 1, EACH o[i] = a[i], b[i + 1] = i)
KERNEL(store_then_load, u32, u32, n + 1, EACH { o[i] = a[i] + 1; b[i] += o[i + 1]; })
KERNEL(invariant_load, u32, u32, n + 8, EACH o[i] = a[i] + b[k])
KERNEL(invariant_store, u32, u32, n + 8, EACH o[k] = a[i] + 1)
KERNEL(sum_in_memory, u32, u32, n + 8, EACH o[k] += a[i])
KERNEL(mixed_strides, u8, u32, n, EACH o[i] = a[i] >> 3)

/* Counters. */
KERNEL(iota, u16, u8, n, EACH o[i] = i * k + 3)
KERNEL(wrapping_byte, u32, u32, n, EACH o[i] = (u8)(i * 37) + a[i])
KERNEL(pointers, u64, u64, n, u64 *p = o; for (u64 *q = a; q != a + n;) *p++ = *q++ ^ 5; r = p - o)
KERNEL(downwards, u32, u32, n, for (int i = n - 1; i >= 0; i--) o[i] = a[i] + i)
KERNEL(mirror, u16, u16, n, EACH o[i] = a[n - 1 - i])
KERNEL(reverse, u32, u32, n, for (int i = 0, j = n - 1; i < j; i++, j--) { u32 t = o[i]; o[i] = o[j], o[j] = t; })
KERNEL(unsigned_index, u32, u32, n + 8, for (u32 i = 0; i < (u32)n; i++) o[i + k] = a[i] + 9)
KERNEL(wrapping_index, u8, u8, 65536, for (u32 i = 0; i < (u32)n; i++) o[(u16)(i + 65500 + k)] = a[i] + 9)
KERNEL(narrow_counter, u32, u32, n, size_t end = n; for (u32 i = 0; i < end; i++) o[i] = a[i] * 2)
KERNEL(to_float, float, u8, n, EACH o[i] = i * 0.5f + a[i])
KERNEL(float_counter, float, float, n, float x = k; EACH { REASSOCIATE o[i] = a[i] + x, x += 0.5f; } r = x)
KERNEL(column, float, float, n * 8, EACH o[i] = (a[i * k] * 3 + 1) / (b[i] * b[i] + 1))
KERNEL(fixed_count, u8, u8, 100, for (int i = 0; i < 100; i++) o[i] = a[i] ^ b[i])
KERNEL(two_exits, u32, u32, n, EACH { if (i == k * 9) return ~i; o[i] = a[i] + 2, r += a[i]; })

/* Reductions and recurrences. */
KERNEL(sum, u8, u32, n, u32 s = k; EACH s += a[i]; r = s)
KERNEL(sum_bytes, u8, u8, n, u32 s = 0; EACH s += a[i]; r = s)
KERNEL(byte_sum, u8, u8, n, u8 s = k; EACH s += a[i] - b[i]; r = s)
KERNEL(difference, u8, u64, n, r = k; EACH r = r - a[i] + (b[i] >> 3))
KERNEL(product, u8, u16, n, u16 p = 3; EACH p = p * (a[i] | 1u); r = p)
KERNEL(bits, u8, u32, n, u32 x = k, y = -1, z = 0; EACH x ^= a[i], y &= a[i] | b[i] | 0xff0ffff0, z |= a[i] & 1 << k; r = x + y * 3 + z)
KERNEL(dot, u8, int16_t, n, u32 s = 0; EACH s += a[i] * b[i]; r = s)
KERNEL(distance, u8, u8, n, int s = 0; EACH s += abs(a[i] - b[i]); r = s)
KERNEL(extremes, u8, int16_t, n, int16_t low = k, high = -k; EACH { if (a[i] < low) low = a[i]; if (a[i] > high) high = a[i]; } r = low * 99999L + high)
KERNEL(count_if, u8, u8, n, int c = 0; EACH if (a[i] > 100 && a[i] < 200) c++; r = c)
KERNEL(count_wide, u8, u32, n, EACH r += a[i] < b[i])
KERNEL(signed_sum, u8, int, n, u32 s = 0; EACH if (a[i] > 0) s += b[i]; else s -= a[i]; r = s)
KERNEL(float_sum, u8, float, n, float s = k; EACH { REASSOCIATE s += a[i] * b[i]; } r = (int64_t)s)
KERNEL(ordered_sum, u8, float, n, float s = 1e8f; EACH s += a[i]; r = s)
KERNEL(float_max, u8, float, n, float m = -k; EACH m = __builtin_fmaxf(m, a[i]); r = (int64_t)m)
KERNEL(any, u8, u8, n, int found = k; EACH if (a[i] == 7) found = 9; r = found)
KERNEL(all, u8, int, n, _Bool ok = 1; EACH ok = ok && a[i] > -2000000000; r = ok)
KERNEL(last_index, u8, int, n, int at = -k; EACH if (a[i] > 1900000000) at = i; r = at)
KERNEL(last_value, u8, int, n, int v = k; EACH if (a[i] < -1800000000) v = b[i] ^ a[i]; else r += b[i]; r += v)
KERNEL(prefix, u32, u32, n, u32 s = 0; EACH o[i] = s += a[i])
KERNEL(before_last, u8, u32, n, u32 s = k, p = 0; EACH p = s, s += a[i]; r = p)
KERNEL(deltas, u8, u8, n, u8 p = k; EACH { u8 x = a[i]; o[i] = x - p, p = x; } r = p)
KERNEL(two_back, u32, u32, n, u32 p = k, q = 1; EACH { u32 x = a[i]; o[i] = x + p * 2 + q, q = p, p = x; } r = q)
KERNEL(late_load, u32, u32, n, u32 p = k; EACH o[i] = p + 1, p = a[i]; r = p)
KERNEL(live_out, u32, u32, n, u32 x = 0; EACH o[i] = (x = a[i] >> 1) + 1; r = x)

/* Conditions. */
KERNEL(both_arms, float, float, n, EACH if (a[i] < 0) o[i] = b[i] - 1; else o[i] = b[i] * a[i] * 0.001f)
KERNEL(overwrite, int, int, n, EACH { o[i] = a[i] >> 1; if (o[i] < 0) o[i] = k; })
KERNEL(sometimes, float, float, n, EACH if (a[i] > 0) o[i] = (a[i] * a[i] + 1) / (a[i] + 2) / (a[i] + 3))
KERNEL(guarded_load, u32, u32, n, EACH o[i] = i + 3 < n ? a[i + 3] * 3 : 0)
KERNEL(guarded_division, u32, u32, n, EACH o[i] = k ? a[i] + n / k : a[i] >> 1)
KERNEL(cases, u8, u8, n, EACH { u8 x = a[i]; switch (x & 7) { case 1: case 4: x += 3; break; case 2: x ^= 9; break; default: x >>= 1; } o[i] = x; })
KERNEL(upper_case, u8, u8, n, EACH o[i] = a[i] >= 'a' && a[i] <= 'z' ? a[i] - 32 : a[i])

/* Widths. */
KERNEL(average, u8, u8, n, EACH o[i] = (a[i] + b[i] + 1) >> 1)
KERNEL(blend, u8, u8, n, EACH o[i] = (a[i] * (k * 30) + b[i] * (256 - k * 30)) >> 8)
KERNEL(by_255, u8, u8, n, EACH o[i] = a[i] * b[i] / 255)
KERNEL(contrast, u8, u8, n, EACH o[i] = CLAMP(((a[i] - 128) * 3 >> 1) + 128, 0, 255))
KERNEL(mix, int16_t, int16_t, n, EACH o[i] = CLAMP(a[i] + b[i], -32768, 32767))
KERNEL(gain, int16_t, int16_t, n, EACH o[i] = a[i] * b[i] >> 15)
KERNEL(signs, int8_t, int8_t, n, EACH o[i] = (a[i] - b[i]) / 3 + ((u32)a[i] >> 5) + (a[i] < (u8)b[i]) + a[i] % 7)
KERNEL(widen, int64_t, int8_t, n, EACH o[i] = (a[i] * 200 + (u8)b[i]) >> 2)
KERNEL(quantise, int16_t, float, n, EACH o[i] = (int16_t)(a[i] * 100.5f))
KERNEL(scramble, u32, u32, n, EACH { u32 x = a[i] ^ a[i] >> 15; o[i] = (x << 7 | x >> 25) + __builtin_popcount(x); })

/* Records. */
KERNEL(complex, float, float, n * 2, EACH { float x = a[2 * i], y = a[2 * i + 1]; o[2 * i] = x * 0.5f - y * 0.25f, o[2 * i + 1] = x * 0.25f + y * 0.5f; })
KERNEL(evens, u32, u32, n ? n * 2 - 1 : 0, EACH o[i] = a[2 * i] + 1)
KERNEL(odd_bytes, u8, u8, n * 2, EACH o[i] = a[2 * i + 1])
KERNEL(pairs_down, u32, u32, n * 2, for (int i = n - 1; i >= 0; i--) o[i] = (a[2 * i] ^ a[2 * i + 1] >> 2) + (b[i] >> 7 ^ b[i]) - i)
KERNEL(weave, int16_t, int16_t, n * 2, EACH o[2 * i] = a[i], o[2 * i + 1] = b[i])
KERNEL(grey, u8, u8, n ? n * 4 - 1 : 0, EACH o[i] = (a[4 * i] * 77 + a[4 * i + 1] * 150 + a[4 * i + 2] * 29) >> 8)
KERNEL(lengths, float, float, n * 3, EACH o[i] = 1 / (a[3 * i] * a[3 * i] + a[3 * i + 1] * a[3 * i + 1] + a[3 * i + 2] * a[3 * i + 2] + 1))
KERNEL(triples, u32, u32, n * 3, EACH { u32 x = a[i]; o[3 * i] = x >> 1 ^ x, o[3 * i + 1] = x + i, o[3 * i + 2] = x << 2 | k; })
KERNEL(chained_pairs, u32, u32, n * 2 + 2, EACH o[2 * i + 2] = o[2 * i + 1] + 1, o[2 * i + 3] = a[i])
KERNEL(table, float, u8, n + 256, static float t[256] = {1, 2, 3, 4, 5}; t[k] = n; EACH o[i] = (t[a[i]] + 3) / (b[i] + 1) / 3)
KERNEL(histogram, u32, u8, n + 16, EACH o[a[i] & 15] += b[i])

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
