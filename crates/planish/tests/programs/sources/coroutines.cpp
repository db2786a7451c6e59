// Generators and tasks: suspension in loops, symmetric transfer, exceptions, early destruction and aligned locals.
#include <coroutine>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <utility>

static int live;

struct Noisy {
    const char *name;
    explicit Noisy(const char *name) : name(name) { live++; }
    Noisy(const Noisy &other) : name(other.name) { live++; }
    ~Noisy() { live--, std::printf("~%s\n", name); }
};

template <class T> struct Generator {
    struct promise_type {
        T value;
        Generator get_return_object() { return {Handle::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(T next) { return value = next, std::suspend_always{}; }
        void return_void() {}
        void unhandled_exception() { throw; }
    };
    using Handle = std::coroutine_handle<promise_type>;
    Handle handle;
    Generator(Handle handle) : handle(handle) {}
    Generator(Generator &&other) : handle(std::exchange(other.handle, {})) {}
    ~Generator() {
        if (handle) handle.destroy();
    }
    bool next() { return handle.resume(), !handle.done(); }
    T value() { return handle.promise().value; }
};

static Generator<long> fibonacci(int count) {
    long a = 0, b = 1;
    while (count--) co_yield std::exchange(a, std::exchange(b, a + b));
}

static Generator<long> evens(Generator<long> all) {
    while (all.next())
        if (all.value() % 2 == 0) co_yield all.value();
}

struct Large {
    long items[6];
};

// The argument is passed on the caller's stack, and is read long after that call has returned.
__attribute__((noinline)) static Generator<double> scaled(Large large, double factor) {
    for (long item : large.items) co_yield item * (factor += 0.5);
}

__attribute__((noinline)) static bool is_aligned(const void *address, std::uintptr_t to) {
    asm volatile("" : "+r"(address));
    return reinterpret_cast<std::uintptr_t>(address) % to == 0;
}

static Generator<long double> table(int step) {
    alignas(16) int squares[9];
    for (int i = 0; i < 9; i++) squares[i] = i * i;
    for (int i = 0; i < 9; i += step) co_yield squares[i] + is_aligned(squares, 16);
}

static Generator<int> fails(Noisy argument, int when) {
    Noisy local("local");
    for (int i = 0;; i++) {
        Noisy inner("inner");
        if (i == when) throw i;
        co_yield i;
    }
}

struct Task {
    struct promise_type {
        long result = 0;
        bool has_failed = false;
        std::coroutine_handle<> waiter = std::noop_coroutine();
        struct Finish {
            bool await_ready() noexcept { return false; }
            std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> own) noexcept {
                return own.promise().waiter;
            }
            void await_resume() noexcept {}
        };
        Task get_return_object() { return {Handle::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        Finish final_suspend() noexcept { return {}; }
        void return_value(long value) { result = value; }
        void unhandled_exception() { has_failed = true; }
    };
    using Handle = std::coroutine_handle<promise_type>;
    Handle handle;
    Task(Handle handle) : handle(handle) {}
    Task(const Task &) = delete;
    ~Task() { handle.destroy(); }
    bool await_ready() { return false; }
    std::coroutine_handle<> await_suspend(std::coroutine_handle<> waiter) {
        return handle.promise().waiter = waiter, handle;
    }
    long await_resume() {
        if (handle.promise().has_failed) throw 7;
        return handle.promise().result;
    }
    long run() { return handle.resume(), await_resume(); }
};

static Task leaf(long x) {
    if (x < 0) throw 1;
    co_return x;
}

// This overflows the stack unless each transfer is a tail call.
static Task many(long count) {
    long sum = 0;
    for (long i = 0; i < count; i++) sum += co_await leaf(i);
    co_return sum;
}

static Task tree(int depth) { co_return depth ? co_await tree(depth - 1) * 2 + co_await tree(depth - 1) : 1; }

// Whether each of these suspends is not known, so every one of them leads to the last use of `first`.
struct Sometimes {
    long value;
    bool await_ready() { return value % 3 == 0; }
    bool await_suspend(std::coroutine_handle<> own) { return own.resume(), true; }
    long await_resume() { return value; }
};

__attribute__((noinline)) static Task long_lived(long seed) {
    long first = co_await Sometimes{seed} * 7, sum = 0;
#define TWICE(code) code code
    TWICE(TWICE(TWICE(TWICE(sum += co_await Sometimes{++seed};))))
    co_return first * 1000 + sum;
}

static Task recovers() {
    long result = 0;
    try {
        Noisy guard("guard");
        result = co_await leaf(5);
        result += co_await leaf(-1);
    } catch (int code) {
        result += 100 * code;
    }
    co_return result + co_await leaf(1000);
}

// It starts at once and frees its own frame, which is spoilt so that any later use shows.
struct Detached {
    struct promise_type {
        static void *operator new(std::size_t size) { return std::malloc(size); }
        static void operator delete(void *frame, std::size_t size) {
            for (std::size_t i = 0; i < size; i++) static_cast<volatile char *>(frame)[i] = 0x55;
            std::free(frame);
        }
        Detached get_return_object() { return {}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
};

static std::coroutine_handle<> parked;

struct Maybe {
    enum Way { Park, Decline, ResumeInside } way;
    bool await_ready() { return false; }
    bool await_suspend(std::coroutine_handle<> own) {
        Way chosen = way;
        if (chosen == Park) parked = own;
        if (chosen == ResumeInside) own.resume();
        return chosen != Decline;
    }
    int await_resume() { return way; }
};

static Detached detached(Maybe::Way first, Maybe::Way second) {
    int sum = 10 * co_await Maybe{first};
    sum += co_await Maybe{second};
    std::printf("detached %d\n", sum);
}

static void generators() {
    for (auto all = evens(fibonacci(20)); all.next();) std::printf("%ld\n", all.value());
    long sum = 0;
    for (auto all = fibonacci(50); all.next();) sum += all.value();
    std::printf("%ld\n", sum);
    for (auto all = scaled({{1, 2, 3, 4, 5, 6}}, 1); all.next();) std::printf("%g\n", all.value());
    for (auto all = table(2); all.next();) std::printf("%Lg\n", all.value());
    fails(Noisy("never started"), 1);
    fails(Noisy("abandoned"), 1).next();
    auto all = fails(Noisy("thrown"), 2);
    try {
        while (all.next()) std::printf("%d\n", all.value());
    } catch (int when) {
        std::printf("caught %d, done %d\n", when, all.handle.done());
    }
}

int main() {
    generators();
    std::printf("%ld %ld\n", many(400000).run(), tree(6).run());
    volatile long seed = 4;
    std::printf("%ld %ld\n", recovers().run(), long_lived(seed).run());
    for (auto first : {Maybe::Park, Maybe::Decline, Maybe::ResumeInside})
        for (auto second : {Maybe::Park, Maybe::Decline, Maybe::ResumeInside}) {
            detached(first, second);
            std::puts("started");
            while (parked) std::exchange(parked, {}).resume();
        }
    std::coroutine_handle<> idle = std::noop_coroutine();
    idle.resume();
    std::printf("idle %d, live %d\n", idle.done(), live);
}
