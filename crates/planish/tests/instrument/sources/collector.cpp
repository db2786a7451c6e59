// A copying collector that finds its roots on the shadow stack of lists.ll.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Cell { long value; Cell *next; Cell *moved_to; };
struct FrameMap { int root_count, metadata_count; const char *metadata[]; };
struct Frame { Frame *previous; const FrameMap *map; Cell *roots[]; };

extern "C" Frame *llvm_gc_root_chain;
extern "C" long sum_of_lists(long length, long throws_at);

static Cell spaces[2][64];
static int current, used, collections, named_roots;

static Cell *evacuate(Cell *cell) {
    if (cell && !cell->moved_to) *(cell->moved_to = &spaces[current][used++]) = {cell->value, cell->next, nullptr};
    return cell ? cell->moved_to : nullptr;
}

static void collect() {
    current ^= 1, used = 0, collections++;
    for (Frame *frame = llvm_gc_root_chain; frame; frame = frame->previous) {
        for (int i = 0; i < frame->map->root_count; i++) frame->roots[i] = evacuate(frame->roots[i]);
        named_roots += frame->map->metadata_count == 1 && strcmp(frame->map->metadata[0], "kept") == 0;
    }
    for (int i = 0; i < used; i++) spaces[current][i].next = evacuate(spaces[current][i].next);
    memset(spaces[current ^ 1], 0xff, sizeof spaces[0]);
}

extern "C" Cell *new_cell(long value, long throws_at) {
    if (value == throws_at) throw value;
    if (used == 64) collect();
    return &(spaces[current][used++] = {value, nullptr, nullptr});
}

int main() {
    printf("sum %ld\n", sum_of_lists(20, -1));
    printf("collected %d, named %d, empty %d\n", collections > 3, named_roots == collections, !llvm_gc_root_chain);
    try {
        sum_of_lists(20, 5);
    } catch (long) {
        printf("empty after unwinding %d\n", !llvm_gc_root_chain);
    }
}
