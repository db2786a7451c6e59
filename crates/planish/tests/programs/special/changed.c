// C whose IR has changed between LLVM 14 and 22.

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct wide { char tag; __int128 value; };
struct list { struct list *next; int items[3]; };

static struct list last = {0, {4, 5, 6}}, first = {&last, {1, 2, 3}};
static int *middle = &first.items[1];
extern int missing __attribute__((weak));
static _Thread_local int calls;

__attribute__((pure)) static int total(const struct list *list) {
    return list ? list->items[0] + list->items[2] + total(list->next) : 0;
}

static long sum(int count, ...) {
    va_list arguments, copy;
    va_start(arguments, count);
    va_copy(copy, arguments);
    long values[count], result = 0;
    for (int i = 0; i < count; i++) values[i] = va_arg(copy, long);
    while (count--) result = 2 * result + values[count];
    va_end(copy);
    va_end(arguments);
    return result;
}

static struct wide doubled(struct wide wide) {
    wide.value *= 2;
    calls++;
    return wide;
}

static int jump(int where) {
    static void *const targets[] = {&&zero, &&one};
    asm goto("" : : "r"(where) : : one);
    goto *targets[where];
zero:
    return 10;
one:
    return 11;
}

int main(int count, char **arguments) {
    __attribute__((annotate("watched"))) int product;
    char buffer[24];
    __builtin_prefetch(arguments);
    memset(buffer, 'x', sizeof buffer);
    memcpy(buffer + 4, "end", 4);
    struct wide wide = doubled((struct wide){'w', (__int128)3 << 70});
    printf("%d %d %ld %s\n", total(&first), *middle, sum(3, 1L, 2L, 3L), buffer);
    printf("%c %d %d %d %d\n", wide.tag, (int)(wide.value >> 70), calls, jump(count - 1), jump(count));
    printf("%d %d\n", __builtin_mul_overflow(count << 20, 1 << 20, &product), __builtin_flt_rounds());
    // Older releases fold these into constant expressions.
    printf("%d %d %d\n", &missing != 0, (int)((uintptr_t)&last & 3), (int)((uintptr_t)&last * 2 % 8));
}
