#include "cases.h"

#include <limits.h>

APART static int add_either(int left, int right, int first) {
    if (first)
        return left + right;
    return right + left;
}

static int halve(int value, int shift) { return value >> shift; }

FAULT(first_of_two_alike) { use(add_either(INT_MAX, number(1), number(1))); }
FAULT(second_of_two_alike) { use(add_either(INT_MAX, number(1), number(0))); }
FAULT(known_overflow) { int most = INT_MAX; use(most + 1); }
FAULT(unused_overflow) { int product = (int)number(INT_MAX) * 2; }
FAULT(division_by_zero) { use(1 / (int)number(0)); }
FAULT(inlined_shift) { use(halve(1, number(32))); }
FAULT(null_pointer) { use(*(int *)hide(NULL)); }
FAULT(misaligned_pointer) { use(*(int *)(NEW(char, 8) + 1)); }
FAULT(invalid_bool) { use(*(_Bool *)memset(NEW(char, 1), 2, 1)); }
FAULT(float_out_of_range) { use((int)(number(1) * 1e20)); }
FAULT(unreachable) { if (number(1)) __builtin_unreachable(); }

FAULT(index_in_loop) {
    int numbers[4];
    for (int i = 0; i <= 4; i++)
        numbers[i] = i;
    hide(numbers);
}

CLEAN(arithmetic_at_the_limits) { use(add_either(INT_MAX - 1, number(1), number(1)) + halve(-1, number(31))); }
