/* What the inliner must get right: copies of arguments, returned structs, variable arguments and the stack. */
#include <alloca.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct big {
  long cell[6];
};
struct mixed {
  float x, y;
  char tag;
};

static struct big shared = {{1, 2, 3, 4, 5, 6}};

static long spoil_copy(struct big copy) {
  for (int i = 1; i < 6; i++) copy.cell[i] += copy.cell[i - 1];
  return copy.cell[5];
}

/* Never writes its argument, but writes what the argument was copied from. */
static long spoil_original(struct big copy) {
  shared.cell[2] += 100;
  return copy.cell[2];
}

static struct big reversed(const struct big *source) {
  struct big result;
  for (int i = 0; i < 6; i++) result.cell[i] = source->cell[5 - i];
  return result;
}

static struct mixed turned(struct mixed point) { return (struct mixed){-point.y, point.x, (char)(point.tag + 1)}; }

static double sum_list(const char *kinds, va_list list) {
  double sum = 0;
  for (; *kinds; kinds++) {
    switch (*kinds) {
    case 'i': sum += va_arg(list, int); break;
    case 'd': sum += va_arg(list, double); break;
    case 'L': sum += (double)va_arg(list, long double); break;
    case 'b': sum += va_arg(list, struct big).cell[4]; break;
    case 'm': sum += va_arg(list, struct mixed).y; break;
    }
  }
  return sum;
}

static double sum_twice(const char *kinds, ...) {
  va_list first, second;
  va_start(first, kinds);
  va_copy(second, first);
  double sum = sum_list(kinds, first) + 1000 * sum_list(kinds, second);
  va_end(second);
  va_end(first);
  return sum;
}

static int ignores_the_rest(int first, ...) { return first + 1; }

static void *(*volatile opaque_memset)(void *, int, size_t) = memset;

/* Called in a loop, these overflow the stack unless each call gives its space back. */
static int with_array(int size) {
  char buffer[size];
  opaque_memset(buffer, size, 8);
  return buffer[7];
}

static inline __attribute__((always_inline)) int with_alloca(int size) {
  char *buffer = alloca(size);
  opaque_memset(buffer, size, 8);
  return buffer[3];
}

/* Too deep for any stack, unless the calls stay jumps. */
static unsigned long odd_step(unsigned long left, unsigned long sum);
static unsigned long even_step(unsigned long left, unsigned long sum) {
  if (left == 0) return sum;
  __attribute__((musttail)) return odd_step(left - 1, sum * 3 + left);
}
static unsigned long odd_step(unsigned long left, unsigned long sum) {
  if (left == 0) return ~sum;
  __attribute__((musttail)) return even_step(left - 1, sum ^ left);
}

/* The last call is no tail call: it reads this frame. */
struct frame {
  const struct frame *outer;
  int value;
};
static int sum_frames(const struct frame *outer, int depth) {
  struct frame here = {outer, depth * depth};
  if (depth > 0) return sum_frames(&here, depth - 1);
  int sum = 0;
  for (; outer; outer = outer->outer) sum = sum * 2 + outer->value;
  return sum;
}

/* Two inlined copies must not share the variable, nor see the previous call's contents. */
static int fresh_local(int index, int value) {
  int slots[4] = {0};
  slots[index & 3] = value;
  return slots[0] + 2 * slots[1] + 3 * slots[2] + 4 * slots[3];
}

static int next_ticket(void) {
  static int ticket;
  return ++ticket;
}

static int twice(int (*step)(int), int value) { return step(step(value)); }
static int square(int value) { return value * value; }
static int ackermann(int m, int n) { return !m ? n + 1 : ackermann(m - 1, n ? ackermann(m, n - 1) : 1); }

int main(int argc, char **argv) {
  long spoiled = spoil_copy(shared);
  printf("%ld %ld\n", spoiled, shared.cell[5]);
  spoiled = spoil_original(shared);
  printf("%ld %ld\n", spoiled, shared.cell[2]);
  struct big local = shared;
  local = reversed(&local);
  shared = reversed(&shared);
  printf("%ld %ld %ld %ld\n", local.cell[0], local.cell[5], shared.cell[3], shared.cell[5]);

  struct mixed point = turned(turned((struct mixed){1.5f, argc, 'a'}));
  printf("%g %g %c\n", point.x, point.y, point.tag);
  printf("%g %d\n", sum_twice("idLbmiiiiiid", 1, 2.5, 3.25L, local, point, 1, 2, 3, 4, 5, 6, 0.5), ignores_the_rest(4, 5.0));

  long sum = 0;
  for (int i = 0; i < 100000; i++) sum += with_array(4000 + i % 50 * argc) + with_alloca(4000 + i % 7);
  for (int i = 0; i < 100000; i++) {
    int row[1000 + i % 3];
    opaque_memset(row, i, sizeof(int));
    sum += row[0] & 15;
  }
  printf("%ld %lx %d\n", sum, even_step(10000000 + argc, 1), sum_frames(NULL, 6));

  for (int i = 0; i < 5; i++) sum = sum % 1000 * 7 + fresh_local(i, 10 + i) + fresh_local(i + argc, 1);
  int first = next_ticket(), second = next_ticket();
  printf("%ld %d %d %d %d\n", sum, first, second, twice(square, 3), ackermann(2, 3));
  return 0;
}
