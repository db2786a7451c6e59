/* Control flow that is not a nest of plain loops: computed gotos, jumps into loops, and switches of every density. */
#include <stdio.h>

enum { PUSH, ADD, MULTIPLY, DUPLICATE, COUNT_DOWN, HALT };

static long interpret(const signed char *code, int counter) {
  static const void *const handlers[] = {&&push, &&add, &&multiply, &&duplicate, &&count_down, &&halt};
  long stack[16], *top = stack;
  goto *handlers[*code++];
push:
  *top++ = *code++;
  goto *handlers[*code++];
add:
  top--, top[-1] += *top;
  goto *handlers[*code++];
multiply:
  top--, top[-1] = top[-1] * *top % 1000003;
  goto *handlers[*code++];
duplicate:
  *top = top[-1], top++;
  goto *handlers[*code++];
count_down:
  code += --counter ? *code : 1;
  goto *handlers[*code++];
halt:
  return top[-1];
}

static int by_label_offset(int which) {
  static const int offsets[] = {&&zero - &&zero, &&one - &&zero, &&two - &&zero};
  int result = 1;
  goto *(&&zero + offsets[which]);
zero:
  result += 10;
one:
  result *= 3;
two:
  return result;
}

static int by_known_label(int flag) {
  void *target = flag ? &&yes : &&no;
  goto *target;
yes:
  return 5;
no:
  return 6;
}

static int through_assembly(int value) {
  __asm__ goto("" : "+r"(value) : : : elsewhere);
  return value + 1;
elsewhere:
  return value - 1;
}

static unsigned unrolled_by_hand(const unsigned char *from, int count) {
  unsigned sum = 0;
  int rounds = (count + 3) / 4;
  switch (count % 4) {
  case 0: do { sum = sum * 31 + *from++;
  case 3:      sum = sum * 37 + *from++;
  case 2:      sum = sum * 41 + *from++;
  case 1:      sum = sum * 43 + *from++;
          } while (--rounds > 0);
  }
  return sum;
}

static unsigned two_entries(unsigned value) {
  unsigned steps = 0;
  if (value & 1) goto odd;
even:
  value /= 2, steps++;
  if (value <= 1) return steps;
  if (!(value & 1)) goto even;
odd:
  value = value * 3 + 1, steps += 100;
  goto even;
}

static int classify(long value) {
  switch (value) {
  case -9000000000: return 1;
  case -3 ... -1: return 2;
  case 0: case 2: case 4: case 6: return 3;
  case 1: value += 40; /* and on */
  case 3: return (int)value * 2;
  case 100 ... 1000: return 4;
  default: return value < 0 ? 5 : 6;
  }
}

static int table(unsigned char value) {
  switch (value) {
  case 254: return 9;
  case 255: return 4;
  case 0: return 17;
  case 1: return -2;
  case 3: return 8;
  default: return 0;
  }
}

/* The phis of the loop header all change at once, and the old values are used after the loop. */
static int rotate_three(int rounds) {
  int a = 1, b = 2, c = 3, previous = 0;
  while (rounds-- > 0) {
    previous = a, a = b, b = c, c = previous;
  }
  return a * 1000 + b * 100 + c * 10 + previous;
}

static int search(int wanted) {
  int i, j = -1;
  for (i = 0; i < 12; i++) {
    if (i % 5 == 4) continue;
    for (j = i; j < 12; j += 2) {
      if (i * j == wanted) goto found;
      if (i * j > wanted) break;
    }
  }
found:
  return i * 100 + j;
}

static unsigned wrapping_counters(unsigned char start) {
  unsigned trips = 0;
  for (unsigned char i = start; i != 4; i += 3) trips++;
  for (unsigned i = start; i < 300; i--) trips += 1000;
  return trips;
}

int main(int argc, char **argv) {
  const signed char code[] = {PUSH, 3, DUPLICATE, MULTIPLY, PUSH, 7, ADD, COUNT_DOWN, -6, HALT};
  printf("%ld %ld\n", interpret(code, 50), interpret(code, argc));
  for (int i = 0; i < 3; i++) printf("%d %d %d\n", by_label_offset(i), by_known_label(i), through_assembly(i));
  for (int i = 1; i < 10; i++) {
    unsigned hash = unrolled_by_hand((const unsigned char *)"irreducible", i);
    printf("%x %u %d %d %u\n", hash, two_entries(i + 20), rotate_three(i - argc), search(i * 7), wrapping_counters(i));
  }
  for (long value = -5; value < 9; value++) printf("%d,%d ", classify(value), table((unsigned char)value));
  printf("%d %d %d\n", classify(-9000000000 * argc), classify(1000 * argc), classify(1000 + argc));
  return 0;
}
