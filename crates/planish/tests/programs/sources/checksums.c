/* Checksums that are computed a bit at a time, and loops that only look like them. */
#include "../special/kernels.h"

#define BITS(count) for (int bit = 0; bit < count; bit++)

KERNEL(reflected, u8, u8, n, u32 c = ~k; EACH { c ^= a[i]; BITS(8) c = c & 1 ? c >> 1 ^ 0xedb88320 : c >> 1; } r = c)
KERNEL(by_mask, u8, u8, n, u32 c = ~k; EACH { c ^= a[i]; BITS(8) c = c >> 1 ^ (0x82f63b78 & -(c & 1)); } r = c)
KERNEL(by_product, u8, u8, n, EACH { r ^= a[i]; BITS(8) r = r >> 1 ^ (r & 1) * 0xc96c5795d7870f42; })
KERNEL(forwards, u8, u8, n, u16 c = k; EACH { c ^= a[i] << 8; BITS(8) if (c & 0x8000) c = c << 1 ^ 0x1021; else c <<= 1; } r = c)
KERNEL(one_byte, u8, u8, n, u8 c = k; EACH { c ^= a[i]; BITS(8) c = c & 0x80 ? c << 1 ^ 7 : c << 1; } r = c)
KERNEL(data_apart, u8, u8, n, u16 c = k; EACH { u8 d = a[i]; BITS(8) { c = (c ^ d) & 1 ? c >> 1 ^ 0xa001 : c >> 1; d >>= 1; } } r = c)
KERNEL(data_by_counter, u8, u8, n, u32 c = k; EACH BITS(8) c = c << 1 ^ ((c >> 31 ^ a[i] >> (7 - bit)) & 1 ? 0x04c11db7 : 0); r = c)
KERNEL(whole_words, u8, u32, n, u32 c = k; EACH { c ^= a[i]; BITS(32) c = c & 1 ? c >> 1 ^ 0xedb88320 : c >> 1; } r = c)
KERNEL(uneven, u8, u16, n, u32 c = k; EACH { c ^= a[i]; BITS(12) c = c & 1 ? c >> 1 ^ 0xedb88320 : c >> 1; } r = c)
KERNEL(variable_polynomial, u8, u8, n, u32 c = 1; EACH { c ^= a[i]; BITS(8) c = c & 1 ? c >> 1 ^ k * 0x01010101u : c >> 1; } r = c)
KERNEL(with_carries, u8, u8, n, u32 c = k; EACH { c ^= a[i]; BITS(8) c = (c >> 1 ^ 0x1234) + (c & 1 ? 77 : 0); } r = c)
