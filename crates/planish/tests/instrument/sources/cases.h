// Many small programs in one executable. With no argument it lists them, and with a name it runs that one.
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
void enrol(const char *name, void (*run)(void));
// These are compiled apart, so no optimiser knows what they do.
void *hide(const void *pointer);
long number(long value);
void use(long value);
#ifdef __cplusplus
}
#endif

#define CASE(name)                                                          \
    static void name(void);                                                 \
    __attribute__((constructor)) static void enrol_##name(void) { enrol(#name, name); } \
    static void name(void)

// A case that must end in a report, and one that must not.
#define FAULT(name) CASE(fault_##name)
#define CLEAN(name) CASE(clean_##name)

#define APART __attribute__((noinline))
#define NEW(type, count) ((type *)hide(calloc(count, sizeof(type))))
