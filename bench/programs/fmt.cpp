#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <string>
#include <tuple>
#include <vector>

#include "sample.h"

struct Order {
  std::string customer;
  uint32_t quantity;
  double price;
  std::array<int, 3> codes;
};

int main() {
  std::vector<Order> orders(4000);
  for (Order &order : orders) {
    order.customer.resize(4 + sample_next() % 20);
    sample_text(reinterpret_cast<unsigned char *>(order.customer.data()), order.customer.size());
    order.quantity = sample_next() >> sample_next() % 31;
    order.price = sample_next() / 4096.0;
    for (int &code : order.codes) code = static_cast<int>(sample_next() % 2000) - 1000;
  }
  uint64_t sum = 0;
  for (int round = 0; round < 60; round++) {
    fmt::memory_buffer page;
    for (const Order &order : orders) {
      auto out = std::back_inserter(page);
      fmt::format_to(out, "{:>{}} {:#010x} {:+} ", order.customer, 10 + round % 20, order.quantity, order.codes[0]);
      fmt::format_to(out, "{} {:.2f} {:e} ", order.price, order.price, order.price * round);
      fmt::format_to(out, "{} {}\n", order.codes, std::make_tuple(round, 'x', order.quantity % 2 == 0));
    }
    sum = sum * 31 + page.size() + checksum(0, page.data(), 4096);
  }
  try {
    fmt::print(fmt::runtime("{:d}\n"), "text");
  } catch (const fmt::format_error &error) {
    fmt::print("{:x} {}\n", sum, error.what());
  }
}
