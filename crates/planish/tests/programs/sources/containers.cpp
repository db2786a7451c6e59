// A word index and shortest paths, written with the standard library's containers and algorithms.
#include <algorithm>
#include <deque>
#include <functional>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <queue>
#include <set>
#include <sstream>
#include <unordered_map>
#include <variant>
#include <vector>

static unsigned next_random() {
  static unsigned state = 1;
  return (state = state * 1664525 + 1013904223) >> 16;
}

static void index_words() {
  std::ostringstream prose;
  for (int i = 0; i < 3000; i++) prose << std::string(1 + next_random() % 20, char('a' + next_random() % 5)) << ' ';
  std::istringstream reader(prose.str());
  std::unordered_map<std::string, std::vector<int>> places;
  int place = 0;
  for (std::string word; reader >> word;) places[word].push_back(place++);

  std::multimap<size_t, std::string, std::greater<>> by_count;
  for (auto &[word, found] : std::map(places.begin(), places.end())) by_count.emplace(found.size(), word);
  std::for_each_n(by_count.begin(), 4, [](auto &entry) { std::cout << entry.second << ':' << entry.first << ' '; });
  std::cout << places.size() << '\n';
}

static std::optional<long> distance(int nodes, int goal) {
  std::vector<std::list<std::pair<int, long>>> edges(nodes);
  for (int i = 0; i < nodes * 3; i++) {
    int to = next_random() % (nodes - 1);
    long length = next_random() % 50;
    edges[i % nodes].emplace_front(to, length);
  }
  std::priority_queue<std::pair<long, int>, std::deque<std::pair<long, int>>, std::greater<>> frontier;
  std::vector<bool> done(nodes);
  for (frontier.emplace(0, 0); !frontier.empty();) {
    auto [so_far, node] = frontier.top();
    frontier.pop();
    if (node == goal) return so_far;
    if (done.at(node)) continue;
    done[node] = true;
    for (auto [to, length] : edges[node]) frontier.emplace(so_far + length, to);
  }
  return std::nullopt;
}

struct Tree;
using Item = std::variant<long, std::string, std::shared_ptr<Tree>>;
struct Tree {
  std::vector<Item> items;
};

static Item grow(int depth) {
  if (depth == 0) return next_random() % 2 ? Item(long(next_random())) : Item(std::to_string(next_random()));
  auto tree = std::make_shared<Tree>();
  std::generate_n(std::back_inserter(tree->items), 3, [=] { return grow(depth - 1); });
  tree->items.push_back(tree->items.front());
  return tree;
}

int main() {
  index_words();
  for (int goal : {7, 150, 299}) std::cout << distance(300, goal).value_or(-1) << '\n';

  std::function<long(long, const Item &)> weigh = [&](long sum, const Item &item) -> long {
    if (auto *tree = std::get_if<2>(&item)) return std::accumulate((*tree)->items.begin(), (*tree)->items.end(), sum, weigh);
    return sum + (item.index() == 0 ? std::get<long>(item) : long(std::get<std::string>(item).size()));
  };
  std::cout << weigh(0, grow(4)) << '\n';

  std::vector<short> values(2000);
  std::generate(values.begin(), values.end(), [] { return short(next_random() % 700); });
  std::rotate(values.begin(), values.begin() + 123, values.end());
  std::sort(values.begin(), values.begin() + 1000);
  std::stable_sort(values.begin() + 500, values.end(), std::greater<>());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  std::cout << values.size() << ' ' << values[400] << ' ' << std::set(values.begin(), values.end()).size() << '\n';
}
