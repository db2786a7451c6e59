// What interprocedural passes see whole: constructors, local variables, local functions and their arguments.
#include <cstdio>
#include <cstring>

#define OUT_OF_LINE __attribute__((noinline))

struct Table {
    unsigned crc[64];
    const Table *self;
    char name[12];
    Table(const char *text);
};

Table::Table(const char *text) : self(this) {
    for (unsigned i = 0; i < 64; i++) {
        unsigned bits = i;
        for (int round = 0; round < 8; round++) bits = bits & 1 ? 0xedb88320 ^ bits >> 1 : bits >> 1;
        crc[i] = bits;
    }
    std::memset(name, '-', sizeof name);
    std::memcpy(name, text, 4);
    name[11] = 0;
}

static Table table("crc!");
static unsigned derived = table.crc[7] + table.crc[63];
// These two must run in this order, and the first cannot run at compile time.
static int printed = std::printf("%s %u\n", table.name, derived);
static int later = (derived += 5) + printed;

static struct {
    int calls;
    short step;
    double total;
} tally = {0, 3, 0.5};
static int mode = 2, scratch, carried;
static int (*hook)(int);

OUT_OF_LINE static int triple(int x) { return 3 * x; }

OUT_OF_LINE static void count(int x) {
    if (mode != 2) mode = x;
    tally.calls += tally.step;
    tally.total += x;
}

struct Pair {
    long tag, value;
};

OUT_OF_LINE static Pair tagged(long x, int scale) { return {scale > 1 ? 9 : x, x * scale}; }
OUT_OF_LINE static long sum(const Pair *pair) { return pair->tag + pair->value; }

OUT_OF_LINE static long after_store(const long *from, long *to) {
    *to += 1;
    return *from;
}

static int odd(const int *step, int n);
OUT_OF_LINE static int even(const int *step, int n) { return n <= 0 ? 1 : 2 * odd(step, n - *step); }
OUT_OF_LINE static int odd(const int *step, int n) { return n <= 0 ? 0 : 1 + even(step, n - *step); }

static void add(int *__restrict to, const int *__restrict from, int n) {
    for (int i = 0; i < n; i++) to[i] += from[0] + from[i];
}

// Each call keeps its own two arrays apart, but the calls do not.
OUT_OF_LINE void back_and_forth(int *a, int *b, int n) {
    for (int round = 0; round < n; round++) {
        add(a, b, n);
        add(b, a, n);
    }
}

int main(int argc, char **) {
    std::printf("%d %d %u\n", table.self == &table, later, derived);
    hook = triple;
    for (int i = 0; i < 4; i++) {
        scratch = hook(i + argc);
        count(scratch + carried);
        carried = scratch;
    }
    std::printf("%d %g %d\n", tally.calls, tally.total, mode);
    Pair pair = tagged(argc + 4, 2);
    std::printf("%ld\n", sum(&pair));
    std::printf("%ld\n", after_store(&pair.value, &pair.value));
    int step = argc, first = even(&step, 9);
    step++;
    std::printf("%d %d\n", first, even(&step, 9));
    int a[5] = {1, 2, 3, 4, argc}, b[5] = {5, 4, 3, 2, 1};
    back_and_forth(a, b, 4 + argc);
    std::printf("%d %d %d %d\n", a[0], a[4], b[0], b[4]);
}
