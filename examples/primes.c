/* The source of primes.ll, which was made with
   clang-22 -O2 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm primes.c */
int printf(const char *format, ...);

struct tally {
  unsigned count, largest;
};

static int is_prime(unsigned n) {
  for (unsigned divisor = 2; divisor * divisor <= n; divisor++)
    if (n % divisor == 0) return 0;
  return n >= 2;
}

static void record(struct tally *tally, unsigned prime) {
  tally->count += 1;
  tally->largest = prime > tally->largest ? prime : tally->largest;
}

int main(void) {
  struct tally tally = {0, 0};
  for (unsigned n = 0; n < 10000; n++)
    if (is_prime(n)) record(&tally, n);
  printf("%u primes, the largest is %u\n", tally.count, tally.largest);
  return 0;
}
