/* Numbers as decimal text, several times faster than printf. Each call writes at most
 * VF_DECIMAL_BYTES bytes, the closing zero included, and returns where that zero is. */
#ifndef VF_IO_DECIMAL_H
#define VF_IO_DECIMAL_H

#include <stdint.h>

enum { VF_DECIMAL_BYTES = 40 };

char *vf_put_integer(char *text, int64_t value);

/** Enough digits to read back as the same double, and no trailing zeros. */
char *vf_put_real(char *text, double value);

/** The same, as a text that lasts until the end of the enclosing block. */
#define VF_REAL_TEXT(value) vf_real_text((char[VF_DECIMAL_BYTES]){0}, value)

static inline const char *vf_real_text(char *text, double value)
{
    vf_put_real(text, value);
    return text;
}

#endif
