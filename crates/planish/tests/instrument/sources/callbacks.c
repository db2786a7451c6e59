// Prints what SanitizerCoverage tells it about one function.
#include <stdint.h>
#include <stdio.h>

#define SILENT __attribute__((no_sanitize("coverage")))

static uint32_t *first_guard;
static uint8_t *counters, *flags;
static const uintptr_t *addresses, *graph;
static long guard_count, address_count, constructions;

void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, uint32_t *stop) {
    first_guard = start, guard_count = stop - start, constructions++;
}
void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *stop) { counters = start; }
void __sanitizer_cov_bool_flag_init(uint8_t *start, uint8_t *stop) { flags = start; }
void __sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *stop) {
    addresses = start, address_count = (stop - start) / 2;
}
void __sanitizer_cov_cfs_init(const uintptr_t *start, const uintptr_t *stop) { graph = start; }
void __sanitizer_cov_trace_pc_guard(uint32_t *guard) { ++*guard; }
void __sanitizer_cov_trace_cmp4(uint32_t left, uint32_t right) { printf("cmp4 %u %u\n", left, right); }
void __sanitizer_cov_trace_const_cmp8(uint64_t left, uint64_t right) { printf("const_cmp8 %lu %lu\n", left, right); }
void __sanitizer_cov_trace_div4(uint32_t divisor) { printf("div4 %u\n", divisor); }
void __sanitizer_cov_trace_gep(uintptr_t index) { printf("gep %lu\n", index); }
void __sanitizer_cov_trace_switch(uint64_t value, uint64_t *cases) {
    printf("switch %lu: %lu of %lu bits, %lu to %lu\n", value, cases[0], cases[1], cases[2], cases[1 + cases[0]]);
}

SILENT static void callee(void) {}
void __sanitizer_cov_trace_pc_indir(uintptr_t target) { printf("indirect %d\n", target == (uintptr_t)callee); }

int watched(int left, int right, long wide, int *numbers, void (*call)(void)) {
    if (left < right) call();
    if (wide == 77) numbers[wide - 76] = left / right;
    switch (left) {
    case 9: return 1;
    case -1: return 2;
    case 3: return 3;
    }
    return 0;
}

SILENT int main(void) {
    int numbers[2], agreeing = 0, unvisited = 0;
    watched(3, 4, 77, numbers, callee);
    watched(9, 4, 5, numbers, callee);
    for (long i = 0; i < guard_count; i++) {
        agreeing += first_guard[i] == counters[i] && flags[i] == (counters[i] > 0) && addresses[2 * i + 1] == (i == 0);
        unvisited += counters[i] == 0;
    }
    printf("entered %d times; %d unvisited; constructed %ld\n", counters[0], unvisited, constructions);
    printf("tables agree %d\n", agreeing == address_count && addresses[0] == (uintptr_t)watched && graph[0] == addresses[0]);
}
