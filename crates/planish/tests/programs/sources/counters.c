/* Loops whose counters wrap, overlap or barely run, for the passes that reason about trip counts. */
#include <limits.h>
#include <stdint.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline)) static uint64_t

static uint8_t bytes[600];
static int words[600];

static uint64_t mix(uint64_t hash, uint64_t value) { return (hash ^ value) * 0x100000001b3; }

KERNEL wrapping_index(uint8_t first, uint8_t last) {
  uint64_t hash = 1;
  for (uint8_t i = first; i != last; i++) hash = mix(hash, bytes[i]);
  return hash;
}

KERNEL wrapping_unsigned(unsigned first, unsigned count) {
  uint64_t hash = 1;
  for (unsigned i = first; i != first + count; i++) hash = mix(hash, i);
  return hash;
}

KERNEL up_to_the_limit(int count) {
  uint64_t hash = 1;
  for (int i = INT_MAX - count; i < INT_MAX; i++) hash = mix(hash, (uint64_t)(int64_t)i);
  return hash;
}

KERNEL counting_down(unsigned count) {
  uint64_t hash = 1;
  while (count--) hash = mix(hash, words[count]);
  return hash + count;
}

KERNEL closed_forms(int first, int last) {
  unsigned sum = 0;
  int i;
  for (i = first; i <= last; i += 3) sum += i;
  return mix(sum, i);
}

KERNEL meeting(int low, int high) {
  for (; low < high; low++, high--) {
    int kept = words[low];
    words[low] = words[high], words[high] = kept;
  }
  return mix(low, high);
}

KERNEL checked_sum(unsigned count, unsigned length) {
  uint64_t sum = 0;
  for (unsigned i = 0; i < count; i++) {
    if (i >= length) return ~(uint64_t)i;
    sum += bytes[i];
  }
  return sum;
}

KERNEL overlapping_copies(int count) {
  for (int i = 0; i < count; i++) bytes[i] = bytes[i + 3];
  for (int i = 0; i < count; i++) bytes[i + 2] = bytes[i];
  for (int i = count; i > 0; i--) words[i] = words[i - 1];
  for (int i = count / 8; i > 0; i--) words[i + 300] = -1;
  return bytes[count];
}

KERNEL first_and_modes(int count, int mode) {
  uint64_t hash = 1;
  for (int i = 0; i < count; i++) {
    if (i == 0) hash += 99;
    if (mode & 1) hash = mix(hash, words[i]);
    else words[i] += i;
  }
  return hash;
}

KERNEL small_nest(int seed) {
  unsigned grid[3][3], hash = 0;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++) grid[i][j] = seed * i + j;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j <= i; j++) hash = hash * 31 + grid[j][i];
  for (unsigned bit = 1; bit < 64; bit <<= 1) hash += seed & bit ? bit * bit : 1;
  return hash;
}

KERNEL bit_counts(uint32_t x) {
  int width = 0, ones = 0, zeros = 0;
  for (uint32_t rest = x; rest; rest >>= 1) width++;
  for (uint32_t rest = x; rest; rest &= rest - 1) ones++;
  for (uint32_t rest = x; rest; rest <<= 1) zeros++;
  return width * 10000 + ones * 100 + zeros;
}

int main(void) {
  static volatile int sizes[] = {0, 1, 2, 3, 4, 7, 8, 9, 17, 127, 128, 255};
  enum { SIZES = sizeof sizes / sizeof *sizes };
  for (int a = 0; a < SIZES; a++) {
    uint64_t hash = 1;
    for (int i = 0; i < 600; i++) bytes[i] = i * 7 + a, words[i] = i * i - a;
    for (int b = 0; b < SIZES; b++) {
      int x = sizes[a], y = sizes[b];
      hash = mix(hash, wrapping_index(x, y));
      hash = mix(hash, wrapping_unsigned(UINT_MAX - x, y));
      hash = mix(hash, up_to_the_limit(y));
      hash = mix(hash, counting_down(y));
      hash = mix(hash, closed_forms(-x, y - 8));
      hash = mix(hash, meeting(x, y));
      hash = mix(hash, checked_sum(x, y));
      hash = mix(hash, overlapping_copies(y));
      hash = mix(hash, first_and_modes(y, x));
      hash = mix(hash, small_nest(x + y));
      hash = mix(hash, bit_counts((uint32_t)x << (y & 31)));
    }
    for (int i = 0; i < 600; i++) hash = mix(mix(hash, bytes[i]), words[i]);
    printf("%d: %llx\n", sizes[a], (unsigned long long)hash);
  }
  return 0;
}
