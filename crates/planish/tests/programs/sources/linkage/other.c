/* What the linker picks instead of the weak definitions in main.c. */
int replaced(int *place) { return *place = 11; }
const int replaced_constant = 13;
void seems_endless(void) {}
int weak_alias(void) { return 14; }
int hinted(int value) { return value * 7; }

void count(void);
void call_back_twice(void) { count(), count(); }
