/* Runs a fuzz target on the files that are named, without libFuzzer, and prints for each whether it
 * was read or refused. */
#include "bundle.h"

#include "voroflip.h"

#include <stdio.h>

enum { MOST_BYTES = 1 << 20 };

int main(int argc, char **argv)
{
    static uint8_t data[MOST_BYTES];
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        if (!file)
            return 1;
        const size_t size = fread(data, 1, sizeof data, file);
        const int64_t before = bundles_accepted();
        fclose(file);
        LLVMFuzzerTestOneInput(data, size);
        if (bundles_accepted() > before)
            printf("read %s\n", argv[i]);
        else
            printf("refused %s: %s\n", argv[i], vf_error_message());
    }
    return 0;
}
