#include "cases.h"

namespace {

struct Shape {
    virtual ~Shape() {}
    virtual long area() const { return side; }
    long side = 1;
};

struct Watcher {
    const int *watched;
    APART ~Watcher() { use(*watched); }
};

APART const long &identity(const long &value) { return *static_cast<const long *>(hide(&value)); }

APART void fail(long depth) {
    char bytes[9] = {};
    Watcher watcher{static_cast<int *>(hide(bytes))};
    if (depth == 0) throw 1;
    fail(depth - 1);
}

APART void leak_and_throw(int **leaked) {
    int local = 1;
    Watcher watcher{*leaked = static_cast<int *>(hide(&local))};
    fail(0);
}

}

FAULT(call_after_delete) {
    Shape *shape = static_cast<Shape *>(hide(new Shape));
    delete static_cast<Shape *>(hide(shape));
    use(shape->area());
}

FAULT(past_new_array) { static_cast<long *>(hide(new long[3]))[3] = 1; }

FAULT(dead_temporary) {
    const long &value = identity(number(1));
    use(value);
}

FAULT(destructor_outlives_what_it_watches) {
    Watcher watcher;
    int value = 1;
    watcher.watched = static_cast<int *>(hide(&value));
}

FAULT(after_unwinding) {
    int *leaked;
    try {
        leak_and_throw(&leaked);
    } catch (int) {
        use(*leaked);
    }
}

CLEAN(exceptions) {
    for (long round = 0; round < 3; round++) {
        try {
            fail(number(20));
        } catch (int) {
            char bytes[3000];
            memset(hide(bytes), 0, number(sizeof bytes));
        }
    }
}
