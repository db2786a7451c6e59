#include <stdlib.h>

int late = getenv("NOT_SET") ? 0 : 1;
