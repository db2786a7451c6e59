// A bug that blind mutation would need about 2^96 tries to reach.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct Header { uint64_t magic; uint32_t kind; uint8_t index; };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct Header header;
    volatile char slots[8];
    if (size < sizeof header) return 0;
    memcpy(&header, data, sizeof header);
    if (header.magic != 0x7c15a9e3b2d4f681) return 0;
    switch (header.kind) {
    case 0x12345678: return slots[0] = 0;
    case 0x43218765: return slots[1] = 0;
    case 0x5eedc0de: slots[header.index & 15] = 1;
    }
    return 0;
}
