// Exceptions that pass through inlined frames, with the destructors that must run on the way.
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>

struct Noisy {
  int id;
  explicit Noisy(int id, bool fail = false) : id(id) {
    if (fail) throw id;
    std::printf("+%d ", id);
  }
  ~Noisy() { std::printf("-%d%s ", id, std::uncaught_exceptions() ? "!" : ""); }
};

struct Detailed : std::runtime_error {
  int code;
  explicit Detailed(int code) : std::runtime_error("code " + std::to_string(code)), code(code) {}
};

static int innermost(int kind) {
  Noisy guard(1);
  switch (kind) {
  case 1: throw 42;
  case 2: throw Detailed(kind);
  case 3: throw std::out_of_range("range");
  case 4: throw 2.5;
  case 5: throw "text";
  }
  return kind;
}

// Catches one kind, replaces another, and only cleans up after the rest.
static int middle(int kind) {
  Noisy guard(2);
  try {
    return innermost(kind) + 10;
  } catch (int value) {
    return value;
  } catch (double value) {
    Noisy handling(3);
    throw Detailed(int(value * 2));
  }
}

static int outer(int kind) {
  int stage = 1;
  try {
    try {
      stage += middle(0);
      stage += middle(kind);
      stage *= 2;
    } catch (Detailed &error) {
      error.code += 100;
      throw;
    }
  } catch (const Detailed &error) {
    return error.code * 1000 + stage;
  } catch (const std::exception &error) {
    std::printf("[%s] ", error.what());
  }
  return stage;
}

struct HalfBuilt {
  Noisy first{4}, many[3];
  explicit HalfBuilt(int failing) : many{Noisy(5, failing == 0), Noisy(6, failing == 1), Noisy(7, failing == 2)} {}
};

struct CatchesWhileUnwinding {
  ~CatchesWhileUnwinding() {
    try {
      innermost(1);
    } catch (...) {
      std::printf("swallowed ");
    }
  }
};

// Every store is overwritten, and would be dead but for the throw.
static void fill(int &progress, int limit) {
  for (int i = 0; i < 100; i++) {
    progress = i;
    if (i == limit) throw std::length_error("full");
    progress = -1;
  }
}

static int initialised_on_third_try() {
  static int tries = 0;
  static Noisy once(8, ++tries < 3);
  return tries;
}

int main(int argc, char **) {
  std::exception_ptr saved;
  for (int kind = 0; kind < 6; kind++) {
    try {
      std::printf("= %d\n", outer(kind));
    } catch (...) {
      saved = std::current_exception();
    }
  }
  try {
    CatchesWhileUnwinding guard;
    std::rethrow_exception(saved);
  } catch (const char *text) {
    std::printf("%s\n", text);
  }
  for (int failing = 0; failing < 4; failing++) {
    try {
      delete new HalfBuilt(failing);
      std::printf("%d\n", initialised_on_third_try());
    } catch (int id) {
      std::printf("failed at %d\n", id);
    }
  }
  for (int tries = 0; tries < 3; tries++) try {
      std::printf("%d\n", initialised_on_third_try());
    } catch (int) {
    }
  int progress = 0;
  try {
    fill(progress, 6 + argc);
  } catch (const std::logic_error &) {
    std::printf("progress %d\n", progress);
  }
}
