/* Calls that an optimiser knows by name, and the builtins that it must lower. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int comparisons;
static int descending(const void *left, const void *right) {
  comparisons++;
  return *(const int *)right - *(const int *)left;
}

/* Has the name of a library function, and another meaning. */
static int toascii(int letter) { return letter + 1000; }

static int sign(int value) { return (value > 0) - (value < 0); }

static int doubled(int value) { return __builtin_constant_p(value) ? value << 1 : value + value; }

static int fits(const char *buffer, size_t size) { return __builtin_object_size(buffer, 0) >= size; }

int main(int argc, char **argv) {
  char text[32] = "plan\0ish";
  printf("%zu %zu %zu\n", strlen(text), strlen(text + 5), strlen("ab\0c" + argc));
  text[4] = '-';
  size_t before = strlen(text);
  strcat(text, "!");
  printf("%zu %zu %s\n", before, strlen(text), strchr(text, '-'));
  printf("%d %d %d\n", sign(strcmp("a\xff", "ab")), sign(memcmp("ab\0x", "ab\0y", 4)), sign(strncmp(text, "plane", 4)));
  printf("%d\n", printf("counted\n") + printf("%s", "") + printf("%c", 'x') + printf("100%%\n"));

  /* These return, or hand back, a pointer into their argument. */
  char *end, number[16];
  strcpy(number, "12ab")[1] = '7';
  long value = strtol(number, &end, 10);
  *end = 'A';
  *(char *)memchr(number, 'b', 4) = 'B';
  printf("%ld %s %d\n", value, number, snprintf(text, 4, "%d", 123456));

  int items[] = {3, 9, 1, 7};
  comparisons = 0;
  qsort(items, 4, sizeof *items, descending);
  printf("%d %d %d\n", items[0], items[3], comparisons > 0);

  errno = 0;
  double root = sqrt(-argc);
  printf("%d %d\n", isnan(root) != 0, errno == EDOM);
  errno = 0;
  value = strtol("99999999999999999999999", NULL, 10);
  printf("%ld %d %g %d\n", value, errno == ERANGE, pow(argc + 1.0, 2.0), abs(-argc));

  int *first = malloc(sizeof(int)), *second = calloc(4, sizeof(int));
  *first = 1;
  second[argc] = 2;
  printf("%d %d %d %d\n", first == second, *first, second[0], second[1]);
  free(first), free(second);

  if (__builtin_expect(argc == 1, 0)) printf("%d %d %d %d\n", toascii('a'), doubled(21), doubled(argc), fits(text + 8, 24));
  return 0;
}
