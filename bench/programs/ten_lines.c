// A file so small that starting the compiler is most of its cost.
int gcd(int a, int b) {
  while (b) {
    int rest = a % b;
    a = b, b = rest;
  }
  return a;
}

int lcm(int a, int b) { return a / gcd(a, b) * b; }
