// For the debugger: two inlined frames whose variables the optimiser splits, folds and deletes.

struct range { int low, high; };

volatile int sink;

__attribute__((noinline)) void stop(void) { sink = 0; }

static int inner(int width, const int *item) {
    int unused = width * 3 + 1;
    stop();
    return width + *item;
}

static int outer(struct range range, const int *items) {
    int factor = 4;
    return inner(range.high - range.low, items + 2) * factor + range.low * range.high;
}

__attribute__((noinline)) int entry(int low, int high, const int *items) {
    struct range range = {low, high};
    return outer(range, items) + items[0];
}

int main(int count, char **arguments) {
    int items[] = {10, 20, 30};
    return entry(count + 1, count + 8, items) != 176;
}
