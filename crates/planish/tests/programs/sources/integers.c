/* Integer idioms on every pair of edge values, once hidden from the optimiser and once as constants for it to fold. */
#include <stdint.h>
#include <stdio.h>

typedef unsigned __int128 u128;
typedef int32_t lanes __attribute__((vector_size(16)));
typedef uint8_t bytes __attribute__((vector_size(16)));

static uint64_t hash;
__attribute__((noinline)) static void see(uint64_t value) { hash = (hash ^ value) * 0x100000001b3u + (hash >> 40); }

#define INLINE static inline __attribute__((always_inline))

#define IDIOMS(name, S, U, BITS)                                                                                       \
  INLINE void name(U a, U b) {                                                                                         \
    S x = (S)a, y = (S)b, signed_result;                                                                               \
    U result;                                                                                                          \
    unsigned by = (unsigned)(b % BITS);                                                                                \
    see(a / 7), see(a % 10), see(x / 8), see(x % 8), see(x / -3), see(x >> by), see(a >> by);                          \
    if (b) see(a / b), see(a % b), see(a / b * b + a % b);                                                             \
    if (y != 0 && y != -1) see(x / y), see(x % y);                                                                     \
    see((U)(a << by | a >> (BITS - by) % BITS)), see((U)(a << 3) >> 3), see((S)(U)(a << 3) >> 3);                      \
    see(x < y ? x : y), see(a > b ? a - b : 0), see(x < 0 ? (U)-a : a), see((x > y) - (x < y));                        \
    see((U)(a + b) < a), see((U)(a + 1) > a), see((U)(a - 5) < 10), see(x >= 0 && x < y), see((U)(a * 2) == (U)(b * 2)); \
    see((a & b) + (a | b)), see((a ^ b) & ~a), see(a & (U)(a - 1)), see(a & (U)-a), see((a | 4) == 6);                 \
    see(__builtin_add_overflow(x, y, &signed_result)), see(signed_result);                                             \
    see(__builtin_sub_overflow(a, b, &result)), see(result);                                                           \
    see(__builtin_mul_overflow(a, b, &result)), see(result);                                                           \
    see(__builtin_popcountg(a)), see(__builtin_clzg(a, BITS)), see(__builtin_ctzg(a, BITS));                           \
  }

IDIOMS(idioms_8, int8_t, uint8_t, 8)
IDIOMS(idioms_32, int32_t, uint32_t, 32)
IDIOMS(idioms_37, signed _BitInt(37), unsigned _BitInt(37), 37)
IDIOMS(idioms_64, int64_t, uint64_t, 64)
IDIOMS(idioms_128, __int128, u128, 128)

INLINE void vectors(uint64_t a, uint64_t b) {
  lanes v = {(int32_t)a, (int32_t)(a >> 32), (int32_t)b, -7};
  lanes mask = v > (lanes){0, 1, -1, 2};
  bytes raw = (bytes)((__builtin_shufflevector(v, mask, 3, 4, 1, 0) & ~mask) >> 2);
  raw += raw << 1;
  raw[b & 15] = 9;
  see(((lanes)raw)[a & 3]), see(__builtin_reduce_xor(raw)), see(__builtin_reduce_max(v));
}

INLINE void all(uint64_t a, uint64_t b) {
  idioms_8(a, b), idioms_32(a, b), idioms_37(a, b), idioms_64(a, b), idioms_128((u128)a << 64 | b, (__int128)(int64_t)b);
  see((u128)a * b >> 64), see(__builtin_bswap64(a) >> 48), see(__builtin_bitreverse32(b)), see((int16_t)a * (uint8_t)b);
  vectors(a, b);
}

static const volatile uint64_t EDGES[] = {
    0, 1, 2, 5, 6, 14, 15, 31, 127, 128, 255, 256, INT32_MAX, 1u << 31, UINT32_MAX, 1ul << 36, (1ul << 37) - 1,
    INT64_MAX, 1ul << 63, -1ul, -2ul, -8ul, -128ul, 0x0123456789abcdef,
};

int main(void) {
  enum { COUNT = sizeof EDGES / sizeof *EDGES };
  for (int i = 0; i < COUNT; i++) {
    for (int j = 0; j < COUNT; j++) all(EDGES[i], EDGES[j]);
    all(EDGES[i], 1), all(EDGES[i], 1ul << 63 | 128), all(-1ul, EDGES[i]);
    printf("%d %016llx\n", i, (unsigned long long)hash);
  }
  all(0, 0), all(1ul << 63, -1ul), all(0x0123456789abcdef, 0x80000081), all(-128ul, 37);
  printf("%016llx\n", (unsigned long long)hash);
  return 0;
}
