#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int table[2];

int main(int argc, char **argv) {
    char *volatile heap = calloc(4, 1);
    volatile char local[4] = {0};
    int total = heap[argc + 3];
    total += local[argc + 3];
    ((volatile int *)table)[argc + 1] = total;
    free(heap);
    memset(heap, 0, argc + 1);
    puts("went on");
    return 0;
}
