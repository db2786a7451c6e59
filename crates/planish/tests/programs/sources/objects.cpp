// Virtual dispatch, casts across a hierarchy, member pointers, and storage that is reused for another type.
#include <cstdio>
#include <new>
#include <typeinfo>
#include <utility>

struct Named {
  int id = 1;
  Named() { std::printf("making %s\n", name()); }
  virtual ~Named() { std::printf("ending %s\n", name()); }
  virtual const char *name() const { return "named"; }
};
struct Wide : virtual Named {
  double width = 2;
  Wide() { std::printf("making %s\n", name()); }
  const char *name() const override { return "wide"; }
  virtual Wide *scaled(double by) { return width *= by, this; }
};
struct Tall : virtual Named {
  long height = 3;
  virtual long grow(long by) { return height += by; }
  long shrink(long by) { return height -= by; }
};
struct Box final : Tall, Wide {
  const char *name() const override { return "box"; }
  Box *scaled(double by) override { return width *= by, height *= long(by), this; }
  long grow(long by) override { return height += 2 * by + id++; }
};

struct Counter {
  virtual int step() { return 1; }
};
struct Doubler : Counter {
  int step() override { return new (this) Counter, 2; }
};

// Holds a pointer to itself, so it cannot be moved as bytes.
struct Small {
  char buffer[8] = {}, *end = buffer;
  Small() = default;
  Small(const Small &other) {
    for (const char *at = other.buffer; at != other.end;) *end++ = *at++;
  }
  Small with(char letter) const {
    Small longer = *this;
    *longer.end++ = letter;
    return longer;
  }
};

// The derived member lives in the padding at the end of the base.
struct Padded {
  Padded(int number, char letter) : number(number), letter(letter) {}
  int number;
  char letter;
};
struct Tucked : Padded {
  char extra = 'x';
  using Padded::Padded;
};

template <class... Steps> static long chain(long value, Steps... steps) { return ((value = steps(value)), ...); }

int main(int argc, char **) {
  Named *named = argc > 5 ? static_cast<Named *>(new Tall) : new Box;
  Wide *wide = dynamic_cast<Wide *>(named);
  Tall *tall = dynamic_cast<Tall *>(wide->scaled(2));
  std::printf("%g %ld %d\n", wide->width, tall->height, typeid(*named) == typeid(Box));
  for (auto change : {&Tall::grow, &Tall::shrink, &Tall::grow}) std::printf("%ld\n", (tall->*change)(5));
  delete named;

  alignas(Doubler) unsigned char storage[16];
  Counter *counter = new (storage) Doubler;
  int first = counter->step(), second = std::launder(counter)->step();
  *new (storage) float = 1.5f;
  int *reused = new (storage) int(7);
  std::printf("%d %d %d\n", first, second, *reused);

  std::printf("%s\n", Small().with('a').with('b').with('c').buffer);
  Tucked tucked(1, 'a');
  static_cast<Padded &>(tucked) = Padded(2, 'b');
  std::printf("%d %c %c\n", tucked.number, tucked.letter, tucked.extra);

  long calls = 0;
  auto add = [&calls, by = long(argc)](long value) mutable { return calls++, value + by++; };
  long result = chain(1, add, [](long value) { return value * value; }, add);
  std::printf("%ld %ld\n", result, std::exchange(calls, 0));
}
