/* Identities that hold for real numbers but not for NaNs, infinities, signed zeros or other rounding modes. */
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

/* The sign and payload of a computed NaN are unspecified. */
__attribute__((noinline)) static void show(long double value) { isnan(value) ? printf(" nan") : printf(" %La", value); }

static inline __attribute__((always_inline)) void identities(double x, double y) {
  show(x + 0.0), show(x - 0.0), show(0.0 - x), show(x * 0.0), show(x * 1.0), show(x - x), show(x / x), show(-(x - y));
  show(x / 3.0), show(x / 4.0), show(x + y - y), show((x + 1e16) + 1.0), show(x * 0.1 * 10.0), show(-x * -y);
  show(x < y ? x : y), show(x >= y ? y : x), show(x == 0.0 ? 0.0 : x), show(x < 0.0 ? -x : x), show(x == y ? y : x);
  show((float)x), show((float)x * (double)(float)y), show((long double)x * y), show((float)(x + 0.1));
  show(fabs(x)), show(floor(x)), show(round(x)), show(trunc(x)), show(sqrt(x)), show(fmod(x, 2.0)), show(fma(x, y, 1.0));
  if (!isnan(y)) show(copysign(x, y));
  if (x != y) show(fmin(x, y)), show(fmax(x, y));
  if (fabs(x) < 1e18) show((int64_t)x), show((float)(int64_t)x);
  printf(" %d%d%d%d%d%d %d\n", x == x, !(x < y), x >= y, x != y, x < y || x > y, fabs(x) >= 0.0, fpclassify(x));
}

static void rounding_modes(void) {
#pragma STDC FENV_ACCESS ON
  double one = 1.0, three = 3.0, zero = 0.0;
  fesetround(FE_UPWARD);
  double above = one / three;
  fesetround(FE_DOWNWARD);
  double below = one / three;
  fesetround(FE_TONEAREST);
  feclearexcept(FE_ALL_EXCEPT);
  double unused = one / zero;
  printf("%a %a %d\n", above, below, fetestexcept(FE_DIVBYZERO) != 0);
}

static const volatile double EDGES[] = {0.0, -0.0, 1.0, -2.5, 0.1, 16777217.0, DBL_MAX, DBL_TRUE_MIN, -INFINITY, NAN};

int main(void) {
  enum { COUNT = sizeof EDGES / sizeof *EDGES };
  for (int i = 0; i < COUNT * COUNT; i++) identities(EDGES[i / COUNT], EDGES[i % COUNT]);
  identities(-0.0, 0.0), identities(NAN, 1.0), identities(INFINITY, -INFINITY), identities(-2.5, NAN);
  identities(16777217.0, 0.1), identities(DBL_TRUE_MIN, DBL_MAX);

  float sum = 0;
  for (int i = 1; i < 5000; i++) sum += 1.0f / i;
  _Complex double turn = __builtin_complex(0.6, 0.8), point = 1;
  for (int i = 0; i < 10; i++) point *= turn;
  show(sum), show(__real__ point), show((float)UINT64_MAX), show((double)(float)16777217), puts("");
  rounding_modes();
  return 0;
}
