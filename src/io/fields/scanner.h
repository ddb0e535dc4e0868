/* Steps through the words and lines of a file that may also hold binary data. */
#ifndef VF_IO_FIELDS_SCANNER_H
#define VF_IO_FIELDS_SCANNER_H

#include "voroflip.h"

enum { VF_SCANNER_BYTES = 256 << 10, VF_LONGEST_WORD = 1024 };

/** Set `file` and `file_bytes` in a zeroed scanner. A read error looks like the end of the file. */
typedef struct {
    int file;
    int64_t file_bytes;
    int64_t start, length, at; /* of `text` in the file, and of the next byte in `text` */
    char text[VF_SCANNER_BYTES + 1];
} vf_scanner;

int64_t vf_scanner_offset(const vf_scanner *scanner);
void vf_scanner_seek(vf_scanner *scanner, int64_t offset);

/** The next byte, or -1 at the end. */
int vf_scanner_byte(vf_scanner *scanner);

/** Passes bytes up to and with the next `last`, or fewer, and returns how many: 0 only at the end.
 *  `text` gets where they start, until the next call. */
int64_t vf_scanner_until(vf_scanner *scanner, char last, const char **text);

/** Copies the rest of the line, cut to fit, and passes its end. False at the end of the file. */
bool vf_scanner_line(vf_scanner *scanner, char *line, size_t capacity);

/** Passes up to `most` words and returns how many, which is 0 only at the end of the file or at a
 *  word that is too long. `words`, unless NULL, gets where each starts, until the next call. A
 *  word ends at a byte that vf_is_blank. */
int64_t vf_scanner_words(vf_scanner *scanner, int64_t most, const char **words);

/** False if the file has fewer than `count` words left. */
bool vf_scanner_skip_words(vf_scanner *scanner, int64_t count);

static inline bool vf_is_blank(char byte)
{
    return (unsigned char)byte <= ' ';
}

#endif
