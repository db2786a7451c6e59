// Hashing, searching, and each way of calling a function.
#include "device.h"

__device__ inline u32 rotate_left(u32 value, int count) { return value << count | value >> (32 - count); }

// MurmurHash3 of each thread's words.
KERNEL(murmur)(int words, const u32 *__restrict__ data, u32 *__restrict__ hashes) {
  const u32 *own = data + global_index() * words;
  u32 hash = 0;
  for (int i = 0; i < words; i++) hash = rotate_left(hash ^ rotate_left(own[i] * 0xcc9e2d51, 15) * 0x1b873593, 13) * 5 + 0xe6546b64;
  hash ^= words * 4;
  hash = (hash ^ hash >> 16) * 0x85ebca6b;
  hash = (hash ^ hash >> 13) * 0xc2b2ae35;
  hashes[global_index()] = hash ^ hash >> 16;
}

__device__ inline void quarter_round(u32 &a, u32 &b, u32 &c, u32 &d) {
  a += b, d = rotate_left(d ^ a, 16);
  c += d, b = rotate_left(b ^ c, 12);
  a += b, d = rotate_left(d ^ a, 8);
  c += d, b = rotate_left(b ^ c, 7);
}

struct Block { u32 words[16]; };

// ChaCha20's block function, with the thread's number as the counter.
KERNEL(chacha)(Block start, Block *stream) {
  start.words[12] = global_index();
  Block state = start;
  u32 *x = state.words;
  for (int round = 0; round < 10; round++) {
    for (int i = 0; i < 4; i++) quarter_round(x[i], x[4 + i], x[8 + i], x[12 + i]);
    for (int i = 0; i < 4; i++) quarter_round(x[i], x[4 + (i + 1) % 4], x[8 + (i + 2) % 4], x[12 + (i + 3) % 4]);
  }
  for (int i = 0; i < 16; i++) x[i] += start.words[i];
  stream[global_index()] = state;
}

KERNEL(crc32)(int length, const u8 *__restrict__ bytes, u32 *__restrict__ sums) {
  __shared__ u32 table[256];
  for (u32 byte = threadIdx.x; byte < 256; byte += blockDim.x) {
    u32 entry = byte;
    for (int bit = 0; bit < 8; bit++) entry = entry & 1 ? entry >> 1 ^ 0xedb88320 : entry >> 1;
    table[byte] = entry;
  }
  __syncthreads();
  u32 sum = ~0u;
  for (const u8 *next = bytes + global_index() * length, *end = next + length; next != end; next++)
    sum = table[(sum ^ *next) & 0xff] ^ sum >> 8;
  sums[global_index()] = ~sum;
}

__device__ inline u64 times_modulo_mersenne(u64 a, u64 b) {
  constexpr u64 PRIME = (1ull << 61) - 1;
  unsigned __int128 product = (unsigned __int128)a * b;
  u64 sum = (u64)(product >> 61) + ((u64)product & PRIME);
  return sum >= PRIME ? sum - PRIME : sum;
}

KERNEL(modular_power)(const u64 *bases, const u32 *exponents, u64 *powers) {
  u64 square = bases[global_index()], power = 1;
  for (u32 exponent = exponents[global_index()]; exponent != 0; exponent >>= 1) {
    if (exponent & 1) power = times_modulo_mersenne(power, square);
    square = times_modulo_mersenne(square, square);
  }
  powers[global_index()] = power;
}

// In fixed point, with 12 bits after it.
KERNEL(mandelbrot)(int n, int limit, unsigned short *steps) {
  int column = global_index() % n, row = global_index() / n;
  int real = column * (3 << 12) / n - (2 << 12), imaginary = row * (2 << 12) / n - (1 << 12), x = 0, y = 0, step = 0;
  for (; step < limit && (i64)x * x + (i64)y * y <= 4 << 24; step++) {
    int next = ((x * x - y * y) >> 12) + real;
    y = (x * y >> 11) + imaginary;
    x = next;
  }
  steps[global_index()] = step;
}

KERNEL(binary_search)(int n, const i64 *__restrict__ sorted, const i64 *__restrict__ wanted, int *__restrict__ positions) {
  int low = 0, high = n;
  while (low < high) {
    int middle = low + (high - low) / 2;
    if (sorted[middle] < wanted[global_index()]) low = middle + 1;
    else high = middle;
  }
  positions[global_index()] = low;
}

// Sorts in local memory.
KERNEL(median)(int count, const short *__restrict__ values, short *__restrict__ medians) {
  short sorted[32];
  for (int i = 0; i < count; i++) {
    short value = values[global_index() * count + i];
    int place = i;
    for (; place > 0 && sorted[place - 1] > value; place--) sorted[place] = sorted[place - 1];
    sorted[place] = value;
  }
  medians[global_index()] = sorted[count / 2];
}

KERNEL(edit_distance)(int length, const u8 *__restrict__ pattern, const u8 *__restrict__ words, int *__restrict__ distances) {
  int rows[2][33], *previous = rows[0], *current = rows[1];
  for (int j = 0; j <= length; j++) previous[j] = j;
  for (int i = 0; i < length; i++) {
    current[0] = i + 1;
    for (int j = 0; j < length; j++) {
      int replaced = previous[j] + (words[global_index() * length + i] != pattern[j]);
      current[j + 1] = min(replaced, min(previous[j + 1], current[j]) + 1);
    }
    int *oldest = previous;
    previous = current, current = oldest;
  }
  distances[global_index()] = previous[length];
}

KERNEL(accumulator_machine)(int length, const u8 *__restrict__ code, u32 *values) {
  u32 value = values[global_index()], saved = 1;
  for (int next = 0; next < length; next++) {
    u32 operand = code[next] >> 3;
    switch (code[next] & 7) {
    case 0: value += operand; break;
    case 1: value *= 2 * operand + 1; break;
    case 2: value ^= saved; break;
    case 3: saved = value; break;
    case 4: value += value / (operand + 1); break;
    case 5: next += value & 1; break;
    case 6: value -= __builtin_clz(value | 1); break;
    default: value = ~value;
    }
  }
  values[global_index()] = value;
}

struct Bezout { i64 divisor; int x, y; };

__device__ __noinline__ Bezout extended_euclid(i64 a, i64 b) {
  if (b == 0) return {a, 1, 0};
  Bezout inner = extended_euclid(b, a % b);
  return {inner.divisor, inner.y, inner.x - (int)(a / b) * inner.y};
}

KERNEL(recursion)(const int *a, const int *b, int *results) {
  Bezout found = extended_euclid(a[global_index()], b[global_index()]);
  int *own = results + 3 * global_index();
  own[0] = found.divisor, own[1] = found.x, own[2] = found.y;
}

struct Shape { char kind; short sides[3]; double scale; };

__device__ double square_area(Shape shape) { return shape.sides[0] * shape.sides[0] * shape.scale; }
__device__ double rectangle_area(Shape shape) { return shape.sides[0] * shape.sides[1] * shape.scale; }
__device__ double trapezium_area(Shape shape) { return (shape.sides[0] + shape.sides[1]) * shape.sides[2] * shape.scale / 2; }
__device__ double (*AREAS[])(Shape) = {square_area, rectangle_area, trapezium_area};

KERNEL(indirect_calls)(double scale, const short *sides, double *areas) {
  int i = global_index();
  Shape shape = {(char)(i % 3), {sides[3 * i], sides[3 * i + 1], sides[3 * i + 2]}, scale};
  areas[i] = AREAS[shape.kind](shape);
}

__device__ __noinline__ int total(const int *values, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) sum += values[i];
  return sum;
}

__constant__ int PRIMES[4] = {2, 3, 5, 7};

// One function reads global, shared, local and constant memory.
KERNEL(every_space)(int count, const int *values, int *sums) {
  __shared__ int doubled[64];
  int own[4] = {global_index(), 1, 2, 3};
  doubled[threadIdx.x] = 2 * values[global_index()];
  __syncthreads();
  sums[global_index()] = total(values + global_index(), 1) + total(doubled, count) + total(own, count) + total(PRIMES, count);
}
