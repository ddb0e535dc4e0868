/* Bytes in a file, as they are or in base64. */
#include "io/fields/base64.h"

#include "io/fields/formats.h"

#include <endian.h>
#include <string.h>

enum { GROUPS = 8 << 10, NO_DIGIT = 1 << 24 }; /* four letters of a group give three bytes */

#define DIGIT(c)                                                                                   \
    ((c) >= 'A' && (c) <= 'Z'   ? (c) - 'A'                                                        \
     : (c) >= 'a' && (c) <= 'z' ? (c) - 'a' + 26                                                   \
     : (c) >= '0' && (c) <= '9' ? (c) - '0' + 52                                                   \
     : (c) == '+'               ? 62                                                               \
     : (c) == '/'               ? 63                                                               \
                                : NO_DIGIT)
#define DIGITS_4(c) DIGIT(c), DIGIT((c) + 1), DIGIT((c) + 2), DIGIT((c) + 3)
#define DIGITS_16(c) DIGITS_4(c), DIGITS_4((c) + 4), DIGITS_4((c) + 8), DIGITS_4((c) + 12)
#define DIGITS_64(c) DIGITS_16(c), DIGITS_16((c) + 16), DIGITS_16((c) + 32), DIGITS_16((c) + 48)

static const uint64_t digits[256] = {DIGITS_64(0), DIGITS_64(64), DIGITS_64(128), DIGITS_64(192)};

static int64_t letters_for(int64_t bytes)
{
    return bytes / 3 * 4 + (bytes % 3 ? bytes % 3 + 1 : 0);
}

/* Writes one byte more than the groups give. */
static bool decode(const uint8_t *letters, int64_t groups, uint8_t *to)
{
    uint64_t all = 0;
    for (int64_t i = 0; i < groups; i++, letters += 4) {
        const uint64_t bits = digits[letters[0]] << 18 | digits[letters[1]] << 12 |
                              digits[letters[2]] << 6 | digits[letters[3]];
        const uint32_t bytes = htobe32((uint32_t)bits << 8);
        memcpy(to + 3 * i, &bytes, sizeof bytes);
        all |= bits;
    }
    return all < NO_DIGIT;
}

bool vf_coded_read(const vf_coded_bytes *coded, int64_t offset, int64_t bytes, void *to)
{
    offset += coded->skipped;
    if (!coded->base64)
        return vf_read_at(coded->file, coded->start + offset, bytes, to);
    uint8_t letters[4 * GROUPS + 3], decoded[3 * GROUPS + 1];
    for (int64_t done = 0, count = 0; done < bytes; done += count) {
        const int64_t group = (offset + done) / 3, before = (offset + done) % 3;
        count = vf_least(bytes - done, 3 * GROUPS - before);
        const int64_t length = letters_for(before + count);
        memset(letters + length, 'A', 3);
        if (!vf_read_at(coded->file, coded->start + 4 * group, length, letters) ||
            !decode(letters, (length + 3) / 4, decoded))
            return false;
        memcpy((char *)to + done, decoded + before, (size_t)count);
    }
    return true;
}

int64_t vf_coded_end(const vf_coded_bytes *coded, int64_t bytes)
{
    bytes += coded->skipped;
    return coded->start + (coded->base64 ? letters_for(bytes) : bytes);
}

vf_coded_bytes vf_coded_after(vf_coded_bytes coded, int64_t bytes)
{
    char next = 0;
    if (coded.base64 && vf_read_at(coded.file, vf_coded_end(&coded, bytes), 1, &next) &&
        next == '=')
        return (vf_coded_bytes){coded.file, true, coded.start + (coded.skipped + bytes + 2) / 3 * 4,
                                0};
    coded.skipped += bytes;
    return coded;
}
