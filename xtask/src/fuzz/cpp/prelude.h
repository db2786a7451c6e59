// What every generated program starts with.
typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef __int128 i128;
typedef unsigned __int128 u128;
typedef u32 Lanes __attribute__((vector_size(16)));
typedef i16 Halves __attribute__((vector_size(16)));

// Neither has padding, so all their bytes may be read.
struct Pair {
  u32 first, second;
};
struct Record {
  u64 wide;
  Pair pair;
  i16 halves[2];
  u8 bytes[4];
  u32 low : 5;
  i32 middle : 11;
  u32 high : 16;
  i32 last;
};

extern "C" int printf(const char *, ...);
static u64 hash;
static volatile u64 turn;
__attribute__((noinline)) static void see(u64 value) { hash = (hash ^ value) * 0x100000001b3 + (hash >> 37); }

__attribute__((noinline)) static void see_bytes(const void *start, u64 size) {
  for (u64 i = 0; i < size; i++) see(((const u8 *)start)[i]);
}

// Leaves many bytes zero or all ones, so that comparisons come out both ways.
__attribute__((noinline)) static void scramble(void *start, u64 size, u64 state) {
  for (u64 i = 0; i < size; i++) {
    state = state * 6364136223846793005 + 1442695040888963407;
    ((u8 *)start)[i] = state >> 63 ? state >> 40 : -(state >> 61 == 0);
  }
}

template <class T> struct Guard {
  const T &watched;
  ~Guard() { see(watched); }
};

template <class T> static T saturated_product(T a, T b, T limit) {
  T product;
  return __builtin_mul_overflow(a, b, &product) ? limit : product;
}

template <class T> static T checked_sum(T a, T b, T fallback) {
  T sum;
  return __builtin_add_overflow(a, b, &sum) ? fallback : a + b;
}

template <class T> static T checked_difference(T a, T b, T fallback) {
  T difference;
  return __builtin_sub_overflow(a, b, &difference) ? fallback : a - b;
}

template <class T> static T bytes_as(const void *start) {
  T value;
  __builtin_memcpy(&value, start, sizeof value);
  return value;
}
