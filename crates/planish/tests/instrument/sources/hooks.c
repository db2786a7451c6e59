// Prints each entry and exit, those of inlined functions too.
#include <stdio.h>

#define SILENT __attribute__((no_instrument_function))

static int leaf(int value) { return value + 1; }
__attribute__((noinline)) static int branch(int value) { return value > 1 ? leaf(value) : 0; }
__attribute__((noinline)) static int forward(int value) { __attribute__((musttail)) return branch(value); }

SILENT static const char *name(void *function) {
    return function == leaf ? "leaf" : function == branch ? "branch" : function == forward ? "forward" : "?";
}

SILENT void __cyg_profile_func_enter(void *function, void *caller) { printf("(%s ", name(function)); }
SILENT void __cyg_profile_func_exit(void *function, void *caller) { printf("%s) ", name(function)); }
SILENT void mcount(void) { printf("mcount "); }

SILENT int main(int argc, char **argv) { return forward(argc + 1) + branch(argc) - 3; }
