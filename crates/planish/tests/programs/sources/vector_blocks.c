/* Straight-line code that can be vectorised, and some that only looks so. */
#include "../special/kernels.h"

#define TWO(f, at) f((at)) f((at) + 1)
#define FOUR(f, at) TWO(f, at) TWO(f, (at) + 2)
#define EIGHT(f, at) FOUR(f, at) FOUR(f, (at) + 4)
#define SIXTEEN(f, at) EIGHT(f, at) EIGHT(f, (at) + 8)

/* A kernel that works on one block of `SIZE` elements at a time, which the loop vectoriser is kept away from. */
#define BLOCKS(NAME, OUT, IN, SIZE, ...)                                                                               \
  KERNEL(NAME, OUT, IN, n, _Pragma("clang loop vectorize(disable) unroll(disable)")                                    \
         for (int left = n; left >= SIZE; left -= SIZE, o += SIZE, a += SIZE, b += SIZE) { __VA_ARGS__; })
#define READ(at) x[at] = a[at], y[at] = b[at];
#define COPY(at) o[at] = a[at];

/* Stores. */
BLOCKS(copy, u32, u32, 4, FOUR(COPY, 0))
BLOCKS(read_first, u32, u32, 4, u32 x[4], y[4]; FOUR(READ, 0) o[2] = x[2] + y[2], o[0] = y[0] + x[0], o[3] = x[3] + y[3], o[1] = y[1] + x[1])
BLOCKS(in_place, float, float, 4, o[0] *= 0.5f, o[1] *= 0.25f, o[2] *= 0.5f, o[3] *= -1)
BLOCKS(rotate, u32, u32, 4, u32 t = o[0]; o[0] = o[1], o[1] = o[2], o[2] = o[3], o[3] = t)
BLOCKS(serial, u32, u32, 4, o[1] += o[0], o[2] += o[1], o[3] += o[2], o[0] += o[3])
BLOCKS(ramp, u32, u32, 4, u32 x = a[0]; o[0] = x, o[1] = x + 1, o[2] = x + 2, o[3] = x + 3)
BLOCKS(twice, u64, u64, 2, o[0] ^= 1, o[1] ^= 2, r += a[0], o[0] += 3, o[1] += 4)
BLOCKS(used_early, u32, u32, 4, u32 x = o[0] + k; b[0] ^= x; o[0] = x, o[1] += k, o[2] += k, o[3] += k)
BLOCKS(used_late, u32, u32, 4, o[0] = o[0] << 1 ^ k, o[1] = o[1] << 1 ^ k, o[2] = o[2] << 1 ^ k, o[3] = o[3] << 1 ^ k, r += o[1] * o[3])
BLOCKS(butterfly, double, double, 2, double x[2], y[2]; TWO(READ, 0) o[0] = (x[0] * y[0] - x[1] * y[1]) / (y[0] * y[0] + 1), o[1] = (x[0] * y[1] + x[1] * y[0]) / (y[0] * y[0] + 1))
BLOCKS(rotate_pairs, double, double, 4, _Complex double *p = (void *)o, u = p[0], v = p[1] * __builtin_complex(a[0] / 64, a[1] / 64); p[0] = u + v, p[1] = u - v)
BLOCKS(sums_and_differences, int16_t, int16_t, 8, int16_t x[8], y[8]; EIGHT(READ, 0) for (int i = 0; i < 8; i++) o[i] = i & 1 ? x[i] - y[i] : x[i] + y[i])
#define MEAN(at) o[at] = (x[at] + y[at] + 1) >> 1;
BLOCKS(means, u8, u8, 16, u8 x[16], y[16]; SIXTEEN(READ, 0) SIXTEEN(MEAN, 0))
#define SATURATE(at) o[at] = CLAMP(x[at] - y[at], -32768, 32767);
BLOCKS(saturate, int16_t, int16_t, 8, int16_t x[8], y[8]; EIGHT(READ, 0) EIGHT(SATURATE, 0))
#define LESSER(at) o[at] = a[at] < b[at] ? a[at] : b[at] + 1;
BLOCKS(choose, int, float, 4, FOUR(LESSER, 0))
#define ROW(at) o[at] = a[0] * b[at] + a[1] * b[at + 4] + a[2] * b[at + 8] + a[3] * b[at + 12];
BLOCKS(transform, double, float, 16, FOUR(ROW, 0))
BLOCKS(bytes_out, u8, u32, 4, u32 x = a[0]; o[0] = x >> 24, o[1] = x >> 16, o[2] = x >> 8, o[3] = x)
BLOCKS(in_branches, float, u32, 4, float x[4], y[4]; FOUR(READ, 0) if (a[0] & 1) x[0] /= 3, x[1] /= 5, x[2] /= 7, x[3] /= 9, r++; o[0] = x[0], o[1] = x[1], o[2] = x[2], o[3] = x[3])

/* Reductions. */
#define DISTANCE(at) +abs(a[at] - b[at])
BLOCKS(distances, u8, u8, 16, r += SIXTEEN(DISTANCE, 0))
#define PRODUCT(at) +(u32)(a[at] * b[at])
BLOCKS(products, u8, int16_t, 9, r += k EIGHT(PRODUCT, 1) + a[0])
#define GREATEST(at) m = a[at] > m ? a[at] : m;
BLOCKS(greatest, u8, int16_t, 16, int16_t m = k; SIXTEEN(GREATEST, 0) r += m)
#define EQUAL(at) &((a[at] & 1) == (b[at] & 1))
BLOCKS(all_equal, u8, u32, 4, r += 1 FOUR(EQUAL, 0))
#define TERM(at) +a[at] * b[at]
BLOCKS(loose_floats, u8, float, 8, { REASSOCIATE r += (int64_t)(EIGHT(TERM, 0)); })
BLOCKS(strict_floats, u8, float, 8, r += (int64_t)(1e8f EIGHT(TERM, 0)))
BLOCKS(bytes_in, u8, u8, 4, r += a[0] | a[1] << 8 | a[2] << 16 | (u32)a[3] << 24)

/* Phis, pairs and built vectors. */
KERNEL(four_sums, u8, float, n, float s[4] = {k}; for (int i = 0; i + 4 <= n; i += 4) s[0] += a[i], s[1] += a[i + 1], s[2] += a[i + 2], s[3] += a[i + 3]; r = (int64_t)(s[0] * s[1] - s[2] * s[3]))
KERNEL(carried_pair, double, double, n + 2, double x = k, y = 1; for (int i = 0; i + 2 <= n; i += 2) o[i] = x, x = a[i] * 0.5, o[i + 1] = y, y = a[i + 1] * 0.5)
BLOCKS(quotients, double, double, 2, o[0] = a[0] / (b[0] + 0.5) + a[1] / (b[1] + 0.5))
typedef float quad __attribute__((vector_size(16)));
BLOCKS(built, float, float, 4, quad v = {a[3] * b[0], a[2] * b[1], a[1] * b[2], a[0] * b[3]}; v /= 64; o[0] = v[1] + 1, o[1] = v[0] + 2)
