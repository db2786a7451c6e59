#include "cases.h"

#include <alloca.h>
#include <setjmp.h>

struct Wide { long words[5]; };

long clang_reads(const char *bytes, long index);
void clang_lends(void (*borrow)(char *));

FAULT(array_overflow) {
    char bytes[10] = {0};
    use(bytes[number(10)]);
}

FAULT(array_underflow) {
    int numbers[4];
    numbers[number(-1)] = 1;
    hide(numbers);
}

FAULT(before_the_second_variable) {
    char first[8], second[8];
    hide(first);
    ((char *)hide(second))[-1] = 1;
}

FAULT(overaligned_variable) {
    _Alignas(128) char bytes[3];
    if ((uintptr_t)hide(bytes) % 128 == 0) ((char *)hide(bytes))[3] = 1;
}

FAULT(large_frame) {
    char bytes[100000];
    ((char *)hide(bytes))[100100] = 1;
}

FAULT(masked_index_too_wide) {
    char bytes[15] = {0};
    use(bytes[number(15) & 15]);
}

APART static void set_third(volatile int *numbers) { numbers[2] = 1; }
APART static void set_third_of_rest(volatile int *numbers) { set_third(numbers + 1); }

FAULT(reached_by_a_callee) {
    int numbers[3];
    set_third_of_rest(numbers);
}

APART long word_of(struct Wide wide, long index) { return wide.words[index]; }
FAULT(argument_overflow) { use(word_of((struct Wide){{1}}, number(5))); }

FAULT(after_scope) {
    int *pointer;
    {
        int inner = 1;
        pointer = hide(&inner);
    }
    use(*pointer);
}

FAULT(after_scope_in_plain_sight) {
    volatile int *pointer;
    {
        int inner[4];
        pointer = inner;
        hide(inner);
    }
    pointer[1] = 1;
}

int *escaped;

FAULT(after_scope_with_known_value) {
    {
        int inner = number(1);
        escaped = &inner;
    }
    use(*escaped);
}

FAULT(after_scope_of_large_array) {
    char *pointer;
    for (long i = 0; i < number(2); i++) {
        char inner[2000];
        pointer = hide(inner);
    }
    pointer[1000] = 1;
}

APART static char *small_local(void) {
    char bytes[8];
    return hide(bytes);
}

APART static char *large_local(void) {
    char bytes[5000];
    return hide(bytes);
}

FAULT(after_return) { *small_local() = 1; }
FAULT(after_return_of_large_frame) { use(large_local()[4000]); }

FAULT(variable_length_overflow) {
    int numbers[number(5)];
    ((int *)hide(numbers))[5] = 1;
}

FAULT(alloca_underflow) { use(((char *)hide(alloca(number(32))))[-1]); }

FAULT(read_by_clangs_code) {
    char bytes[10] = {0};
    use(clang_reads(bytes, 10));
}

static void overrun(char *bytes) { bytes[10] = 1; }
FAULT(clangs_variable) { clang_lends(overrun); }

// Whatever poison an earlier frame has left behind lies in this array.
__attribute__((no_sanitize("address"))) APART static void sweep_stack(void) {
    char bytes[200000];
    memset(hide(bytes), 0, number(sizeof bytes));
    hide(bytes);
}

APART static void grow_and_shrink(void) {
    for (long length = 100; length > 0; length--) {
        char bytes[length];
        memset(hide(bytes), 1, length);
    }
    hide(alloca(number(77)));
}

CLEAN(dynamic_allocas_leave_no_poison) {
    grow_and_shrink();
    sweep_stack();
}

APART static long real_frame(long index) {
    char small[5] = {1}, large[70000] = {2};
    return small[index] + large[index];
}

#define FOUR(name) char name##0[9] = {0}, name##1[9] = {0}, name##2[9] = {0}, name##3[9] = {0}; \
    use(name##0[index] + name##1[index] + name##2[index] + name##3[index])

APART static void crowded_frame(long index) { FOUR(a); FOUR(b); FOUR(c); FOUR(d); FOUR(e); }

CLEAN(frames_leave_no_poison) {
    crowded_frame(number(8));
    if (real_frame(number(0)) != 3) abort();
    sweep_stack();
}

static jmp_buf way_out;

APART static void jump_from(long depth) {
    char bytes[9] = {0};
    if (depth == 0) longjmp(way_out, 1);
    jump_from(depth - 1);
    use(bytes[number(0)]);
}

CLEAN(long_jump) {
    if (!setjmp(way_out)) jump_from(number(5));
    sweep_stack();
}

// This needs more fake frames than the runtime has.
APART static long descend(long depth) {
    long own = depth;
    hide(&own);
    return depth == 0 ? 0 : descend(depth - 1) + (own == depth);
}

CLEAN(deep_recursion) {
    if (descend(number(30000)) != 30000) abort();
    sweep_stack();
}

APART static long count_down(long left) {
    char bytes[9];
    hide(bytes);
    if (left == 0) return 0;
    __attribute__((musttail)) return count_down(left - 1);
}

CLEAN(tail_calls) { use(count_down(number(100000))); }

CLEAN(argument_keeps_its_value) {
    if (word_of((struct Wide){{1, 2, 3, 4, 5}}, number(4)) != 5) abort();
}
