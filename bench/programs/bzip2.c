#include <stdio.h>
#include <string.h>
#include "bzlib.h"
#include "sample.h"

enum { SIZE = 2 << 20 };
static char text[SIZE], packed[2 * SIZE], unpacked[SIZE];

int main(void) {
  sample_text((unsigned char *)text, SIZE);
  for (int block_size = 1; block_size <= 9; block_size += 8) {
    unsigned size = sizeof packed, room = SIZE;
    if (BZ2_bzBuffToBuffCompress(packed, &size, text, SIZE, block_size, 0, 0) != BZ_OK) return 1;
    if (BZ2_bzBuffToBuffDecompress(unpacked, &room, packed, size, block_size == 1, 0) != BZ_OK) return 2;
    if (memcmp(text, unpacked, SIZE)) return 3;
    printf("%d %u %lx\n", block_size, size, (unsigned long)checksum(0, packed, size));
  }
  return 0;
}
