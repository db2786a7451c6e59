#include "cases.h"

extern int clangs_table[5];
int exported[10];
static char hidden[3];
static const short squares[] = {0, 1, 4, 9, 16, 25, 36};
static char large[100000];
__attribute__((no_sanitize("address"))) char unguarded[2][3];
static _Thread_local int per_thread[2];

FAULT(exported_array) { exported[number(10)] = 1; }
FAULT(static_array) { use(((char *)hide(hidden))[3]); }
FAULT(constant_table) { use(squares[number(7) & 7]); }
FAULT(string_literal) { use("word"[number(5)]); }
FAULT(far_past_large_array) { ((char *)hide(large))[110000] = 1; }
FAULT(clangs_array) { use(clangs_table[number(5)]); }
FAULT(constant_index) { ((volatile int *)exported)[11] = 1; }

FAULT(local_static) {
    static long counts[2];
    use(counts[number(2)]++);
}

__attribute__((section("entries"), used, retain)) static int first_entry = 1;
__attribute__((section("entries"), used, retain)) static int second_entry = 2;
extern int __start_entries[], __stop_entries[];

CLEAN(section_walked_as_array) {
    int total = 0;
    for (int *entry = __start_entries; entry != __stop_entries; entry++) total += *entry;
    if (total != 3) abort();
}

CLEAN(values_survive_padding) {
    per_thread[number(1)] = squares[number(6)];
    if (per_thread[1] != 36 || unguarded[1][number(2)] != 0) abort();
}
