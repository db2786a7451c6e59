#include "cases.h"

#include <emmintrin.h>
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <stdatomic.h>

struct Triple { int a, b, c; };
struct Wide { long words[5]; };
struct __attribute__((packed)) Packed { char tag; long value; };

FAULT(read_byte_past_end) { use(NEW(char, 13)[13]); }
FAULT(write_short_past_end) { NEW(short, 3)[3] = 1; }
FAULT(read_int_before_start) { use(NEW(int, 4)[-1]); }
FAULT(write_long_past_end) { NEW(long, 2)[2] = 1; }
FAULT(int_across_end) { *(int *)(NEW(char, 6) + 4) = 1; }
FAULT(sixteen_bytes) { *(__int128 *)NEW(char, 8) = number(1); }
FAULT(ten_bytes) { *(long double *)NEW(char, 9) = number(1); }
FAULT(packed_field) { use(((struct Packed *)NEW(char, 8))->value); }
FAULT(unaligned_vector) { _mm_storeu_si128((__m128i *)(NEW(char, 20) + 5), _mm_set1_epi8(number(1))); }
FAULT(atomic_add) { atomic_fetch_add(NEW(atomic_int, 1) + 1, 1); }
FAULT(atomic_exchange) { __sync_val_compare_and_swap(NEW(long, 1) + 1, 0, 1); }
FAULT(null_pointer) { use(*(int *)hide(NULL)); }

FAULT(last_of_several_fields) {
    struct Triple *triple = (struct Triple *)NEW(int, 2);
    triple->a = number(1);
    int a = triple->a, b = triple->b;
    int c = triple->c;
    use(a * b / (c + 1));
}

FAULT(loop_runs_over) {
    int *numbers = NEW(int, 10);
    for (long i = 0, count = number(10); i <= count; i++)
        numbers[i] = i * i;
}

FAULT(load_hoisted_from_loop) {
    long *past = NEW(long, 1) + 1, total = 1;
    for (long i = 0, count = number(10); i < count; i++)
        total = total * total + *past;
    use(total);
}

FAULT(store_sunk_from_loop) {
    long *past = NEW(long, 1) + 1, total = 1;
    for (long i = 0, count = number(10); i < count; i++)
        *past = total = total * total + 1;
    use(total);
}

FAULT(one_arm_of_two_alike) {
    int *numbers = NEW(int, 2);
    if (number(1)) {
        numbers[2] = 1;
        use(1);
    } else {
        numbers[2] = 1;
        hide(0);
    }
}

FAULT(read_after_free) {
    int *value = NEW(int, 1);
    *value = 1;
    free(hide(value));
    use(*value);
}

FAULT(freed_on_one_path) {
    long *value = NEW(long, 1), frees = number(1);
    *value = 1;
    if (frees) free(hide(value));
    *value = 2;
}

FAULT(freed_on_an_earlier_trip) {
    long *value = NEW(long, 1), count = number(2);
    *value = 1;
    for (long i = 0; i < count; i++) {
        *value += i;
        free(hide(value));
    }
}

FAULT(store_just_before_free) {
    char *bytes = NEW(char, 4);
    bytes[4] = 1;
    free(bytes);
}

FAULT(read_past_fresh_memory) {
    int *numbers = calloc(4, sizeof(int));
    use(numbers[4]);
}

FAULT(wider_than_checked) {
    char *bytes = NEW(char, 4);
    bytes[0] = 1;
    *(volatile long *)bytes = 2;
}

FAULT(stale_after_realloc) {
    char *bytes = NEW(char, 8);
    hide(realloc(hide(bytes), 4096));
    bytes[0] = 1;
}

static atomic_int stage;

static void *free_on_cue(void *pointer) {
    while (stage != 1) {}
    free(pointer);
    stage = 2;
    return NULL;
}

FAULT(freed_by_another_thread) {
    long *value = NEW(long, 1);
    pthread_t thread;
    pthread_create(&thread, NULL, free_on_cue, value);
    *value = 1;
    stage = 1;
    while (stage != 2) {}
    *value = 2;
}

FAULT(double_free) {
    char *bytes = NEW(char, 1);
    free(hide(bytes));
    free(hide(bytes));
    use(0);
}

FAULT(poisoned_by_hand) {
    long *words = NEW(long, 4);
    words[1] = 1;
    ASAN_POISON_MEMORY_REGION(words + 1, 8);
    use(words[1]);
}

FAULT(copy_of_struct) { *NEW(struct Wide, 1) = *(struct Wide *)NEW(long, 4); }
FAULT(long_copy) { memcpy(NEW(char, 999), NEW(char, 1000), 1000); }
FAULT(move_of_any_length) { memmove(NEW(char, 9), NEW(char, 10), number(10)); }
FAULT(short_fill) { memset(NEW(char, 23), 1, 24); }
FAULT(short_comparison) { use(memcmp(NEW(char, 11), NEW(char, 12), 12) == 0); }
FAULT(unterminated_string) { use(strlen(memset(NEW(char, 8), 'x', 8))); }

FAULT(overlapping_copy) {
    char *bytes = NEW(char, 64);
    memcpy(bytes, hide(bytes + 23), 24);
}

APART long sum(struct Wide wide) { return wide.words[0] + wide.words[number(4)]; }
FAULT(passed_by_value) { use(sum(*(struct Wide *)NEW(long, 4))); }

CLEAN(fields_around_a_poisoned_one) {
    long *words = NEW(long, 3);
    ASAN_POISON_MEMORY_REGION(words + 1, 8);
    use(words[0] + words[2]);
}

CLEAN(copies_that_just_fit) {
    char *bytes = NEW(char, 54);
    memcpy(bytes, hide(bytes + 27), 27);
    bytes[0] = 7;
    memmove(bytes + 1, hide(bytes), 53);
    if (bytes[1] != 7 || bytes[2] != 0) abort();
}

APART static int b_if(int wanted, const struct Triple *triple) { return wanted ? triple->b : triple->a; }

// An optimiser that loads what the source does not would make these fail.
CLEAN(untaken_loads) {
    int *one = NEW(int, 1), *gone = NEW(int, 1), total = 0;
    free(hide(gone));
    use(b_if(number(0), (struct Triple *)one));
    for (long i = 0, count = number(100), never = number(-1); i < count; i++)
        if (i == never) total += *gone;
    use(total);
}

CLEAN(every_other_element) {
    int *numbers = NEW(int, 127), total = 0;
    for (long i = 0, count = number(64); i < count; i++) total += numbers[2 * i];
    use(total);
}

__attribute__((no_sanitize("address"))) APART static long peek(const char *bytes) { return bytes[1]; }
CLEAN(unsanitised_function) { use(peek(NEW(char, 1))); }
