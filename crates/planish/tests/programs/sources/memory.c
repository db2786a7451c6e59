/* Memory that is seen in more than one way: bit-fields, unions, overlapping copies and pointers that may alias. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))

struct fields {
  unsigned low : 3;
  int negative : 7;
  unsigned long wide : 41;
  _Bool flag : 1;
  int : 0;
  signed char last : 5;
};

struct __attribute__((packed)) packet {
  char kind;
  uint32_t length;
  uint16_t port;
  double time;
};

union word {
  uint64_t whole;
  uint32_t half[2];
  uint8_t byte[8];
  double real;
  struct {
    float first;
    int16_t second;
  } parts;
};

static void bit_fields(int seed) {
  struct fields f = {5, -30, 0x123456789aul, 1, -9};
  for (int i = 0; i < 9; i++) f.low += seed, f.negative += 7, f.wide *= 3, f.flag = !f.flag, f.last ^= i;
  struct fields copy = f;
  copy.negative >>= 1;
  printf("%u %d %lx %d %d\n", copy.low, copy.negative, (unsigned long)copy.wide, copy.flag, copy.last);

  struct packet packet = {'p', 0x01020304u * seed, 8080, 2.5}, again;
  unsigned char wire[sizeof packet + 1];
  memcpy(wire + 1, &packet, sizeof packet);
  wire[3] ^= 0xff;
  memcpy(&again, wire + 1, sizeof again);
  printf("%c %x %u %g\n", again.kind, again.length, again.port, again.time);
}

static void unions(int seed) {
  union word w = {.real = 1.5 * seed};
  w.byte[1] = 0xab;
  w.half[1] += 1 << 20;
  printf("%llx %g\n", (unsigned long long)w.whole, w.real);
  union word other = w;
  other.parts.first = -2.0f;
  other.parts.second = -2;
  union word *chosen = seed > 1 ? &w : &other;
  chosen->byte[7] = 0x11;
  printf("%llx %llx\n", (unsigned long long)w.whole, (unsigned long long)other.whole);
}

static void overlaps(int seed) {
  struct {
    short cell[8];
  } row = {{1, 2, 3, 4, 5, 6, 7, 8}};
  memmove(row.cell + 1, row.cell, 5 * sizeof(short));
  memmove(row.cell, row.cell + 2, 7);
  memset((char *)row.cell + 9, 0x7f, 3 + seed - 1);
  row = *(seed ? &row : NULL);
  for (int i = 0; i < 8; i++) printf("%x ", row.cell[i]);

  char first[16] = "before", second[16], third[16];
  memcpy(second, first, 16);
  first[0] = 'B';
  memcpy(third, second, 16);
  second[1] = 'E';
  printf("%s %s %s\n", first, second, third);
}

OPAQUE static int store_both(int *a, int *b) { return *a = 1, *b = 2, *a; }
OPAQUE static int store_bytes(int *word, unsigned char *byte) { return *word = 0, *byte = 1, *word; }
OPAQUE static void add_first(int *out, const int *step, int count) {
  for (int i = 0; i < count; i++) out[i] += *step;
}

/* The promise of `restrict` holds within one call, not from one call to the next. */
static void shift(int *restrict to, const int *restrict from) { *to = *from * 2 + 1; }

static int *remembered;
OPAQUE static void remember(int *place) { remembered = place; }
OPAQUE static void bump_remembered(void) { ++*remembered; }

static void aliases(int seed) {
  int cells[6] = {1, 2, 3, 4, 5, 6};
  int both = store_both(cells, cells + seed - 1);
  printf("%d %d\n", both, store_bytes(cells + 1, (unsigned char *)(cells + seed)) != 0);
  add_first(cells, cells + 2, 6);
  for (int i = 0; i < 5; i++) shift(cells + i + seed, cells + i);
  int a = 1, b = 0, *from = &a, *to = &b;
  for (int i = 0; i < 4 + seed; i++) {
    shift(to, from);
    int *swap = from;
    from = to, to = swap;
  }
  printf("%d %d %d\n", cells[5], a, b);

  /* The address escapes only after the first trip round the loop. */
  int early = 0, late = 10, sum = 0;
  remember(&early);
  for (int i = 0; i < 3; i++) {
    late = i;
    bump_remembered();
    sum = sum * 10 + late;
    remember(&late);
  }
  volatile uintptr_t address = (uintptr_t)&cells[1];
  cells[3] = 5;
  *(int *)(address + 2 * sizeof(int)) = 6;
  printf("%d %d\n", sum, cells[3]);
}

/* Neither the load nor the store may happen unless the program does it. */
OPAQUE static int guarded(const int *maybe, int *read_only, int count, int divisor) {
  int sum = 0;
  for (int i = 0; i < count; i++) {
    sum += maybe ? *maybe : i;
    if (divisor) sum += 1000 / divisor;
    if (*read_only < 0) *read_only += i;
  }
  return sum;
}

struct list {
  size_t count;
  int item[];
};

static void heap(int seed) {
  struct list *list = calloc(1, sizeof *list + 2 * sizeof(int));
  for (int i = 0; i < 40; i++) {
    list = realloc(list, sizeof *list + (list->count + 2) * sizeof(int));
    list->item[list->count + 1] = list->item[list->count] + i * seed;
    list->count++;
  }
  printf("%zu %d\n", list->count, list->item[40]);
  free(list);
}

int main(int argc, char **argv) {
  static const int constant = 5;
  bit_fields(argc);
  unions(argc);
  overlaps(argc);
  aliases(argc);
  heap(argc);
  printf("%d %d\n", guarded(argc > 1 ? &argc : NULL, (int *)&constant, 9, argc - 1), guarded(NULL, NULL, argc - 1, 0));
  return 0;
}
