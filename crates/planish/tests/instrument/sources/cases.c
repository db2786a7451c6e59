// The driver of cases.h. Clang always instruments this file, so every test also mixes the two compilers' objects.
#include "cases.h"

#include <stdio.h>

static struct { const char *name; void (*run)(void); } cases[256];
static int count;

int clangs_table[5];

void enrol(const char *name, void (*run)(void)) {
    cases[count].name = name;
    cases[count++].run = run;
}

void *hide(const void *pointer) { return (void *)pointer; }
long number(long value) { return value; }
void use(long value) {}

long clang_reads(const char *bytes, long index) { return bytes[index]; }

void clang_lends(void (*borrow)(char *)) {
    char bytes[10];
    borrow(bytes);
}

int main(int argc, char **argv) {
    for (int i = 0; i < count; i++) {
        if (argc < 2) puts(cases[i].name);
        else if (strcmp(argv[1], cases[i].name) == 0) cases[i].run();
    }
    return 0;
}
