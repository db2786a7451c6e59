// Reads a global of late.cpp, which has not been initialised yet if this file is linked first.
extern int late;
int early = late + 1;
int defined_twice[2];

int main() { return early == 2 ? 0 : 1; }
