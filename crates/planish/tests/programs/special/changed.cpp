// C++ whose IR has changed between LLVM 14 and 22. It includes little, so that it compiles quickly.

#include <coroutine>
#include <cstdio>

struct Noisy {
    const char *name;
    ~Noisy() { std::printf("~%s\n", name); }
};

struct Shape {
    virtual ~Shape() = default;
    virtual int corners() const = 0;
};
struct Named {
    virtual const char *name() const { return "shape"; }
};
template <int Count> struct Polygon : Named, Shape {
    int corners() const override { return Count; }
};

struct Counter {
    struct promise_type {
        int value;
        Counter get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(int yielded) { return value = yielded, std::suspend_always{}; }
        void return_void() {}
        void unhandled_exception() { throw; }
    };
    std::coroutine_handle<promise_type> handle;
};

static void consume(Noisy noisy, int corners) {
    if (corners > 4) throw corners;
}

static Counter count(const Shape &shape) {
    Noisy guard{"guard"};
    for (int corners = shape.corners();; corners++) {
        consume({"argument"}, corners);
        co_yield corners;
    }
}

int main() {
    static Polygon<3> triangle;
    const Shape &shape = triangle;
    std::puts(dynamic_cast<const Named &>(shape).name());
    auto handle = count(shape).handle;
    try {
        for (;; std::printf("%d\n", handle.promise().value)) handle.resume();
    } catch (int corners) {
        std::printf("caught %d\n", corners);
    }
    handle.destroy();
}
