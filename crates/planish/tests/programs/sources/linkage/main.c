/* Definitions that the linker replaces, merges or looks for by name. The other half is in other.c. */
#include <stdio.h>

__attribute__((weak)) int replaced(int *place) { return 1; }
__attribute__((weak)) int kept(void) { return 2; }
__attribute__((weak)) const int replaced_constant = 3;
__attribute__((weak)) void seems_endless(void) {
  for (;;) {}
}
extern int absent(void) __attribute__((weak));

static int original(void) { return 4; }
int strong_alias(void) __attribute__((alias("original")));
int weak_alias(void) __attribute__((weak, alias("original")));

static int cell = 5;
extern int cell_alias __attribute__((alias("cell")));

static int chosen(void) { return 6; }
static int (*choose(void))(void) { return chosen; }
int indirect(void) __attribute__((ifunc("choose")));

/* Only a hint: the definition that can be called is in the other file. */
inline int hinted(int value) { return value * 7; }

static int started;
__attribute__((constructor(200))) static void start_second(void) { started = started * 10 + 2; }
__attribute__((constructor(101))) static void start_first(void) { started = started * 10 + 1; }
__attribute__((destructor)) static void finish(void) { printf("finished %d\n", started); }

/* Nothing names these: they are found through the bounds of their section. */
__attribute__((used, section("registry"))) static const int first_entry = 10;
__attribute__((used, section("registry"))) static const int second_entry = 20;
extern const int __start_registry[], __stop_registry[];

static int private_count;
void call_back_twice(void);
void count(void) { private_count++; }

int main(void) {
  int place = 0;
  int result = replaced(&place);
  printf("%d %d %d %d\n", result, place, kept(), absent ? absent() : -1);
  seems_endless();
  const int *volatile constant = &replaced_constant;
  printf("%d %d %d %d\n", *constant, strong_alias(), weak_alias(), indirect());

  int (*volatile pointer)(int) = hinted;
  cell_alias = 8;
  printf("%d %d %d %d\n", hinted(2), pointer(3), cell, started++);

  int sum = 0;
  for (const int *entry = __start_registry; entry != __stop_registry; entry++) sum += *entry;
  private_count = 100;
  call_back_twice();
  printf("%d %d\n", sum, private_count);
  return 0;
}
