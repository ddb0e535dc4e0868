/* Steps through the words and lines of a file. */
#include "io/fields/scanner.h"

#include "io/fields/formats.h"

#include <string.h>

/* Headers are short, so the first read after a jump is too. */
enum { FIRST_READ_BYTES = 4 << 10 };

int64_t vf_scanner_offset(const vf_scanner *scanner)
{
    return scanner->start + scanner->at;
}

void vf_scanner_seek(vf_scanner *scanner, int64_t offset)
{
    if (offset < scanner->start || offset > scanner->start + scanner->length) {
        scanner->start = offset;
        scanner->length = 0;
    }
    scanner->at = offset - scanner->start;
}

/* Moves the text so that it starts at the next byte. False if there is none. */
static bool refill(vf_scanner *scanner)
{
    const int64_t wanted = scanner->length ? VF_SCANNER_BYTES : FIRST_READ_BYTES;
    scanner->start += scanner->at;
    scanner->at = 0;
    scanner->length = vf_most(0, vf_least(wanted, scanner->file_bytes - scanner->start));
    if (!vf_read_at(scanner->file, scanner->start, scanner->length, scanner->text))
        scanner->length = 0;
    scanner->text[scanner->length] = 0;
    return scanner->length > 0;
}

int vf_scanner_byte(vf_scanner *scanner)
{
    if (scanner->at == scanner->length && !refill(scanner))
        return -1;
    return (unsigned char)scanner->text[scanner->at++];
}

int64_t vf_scanner_until(vf_scanner *scanner, char last, const char **text)
{
    if (scanner->at == scanner->length)
        refill(scanner);
    *text = scanner->text + scanner->at;
    const char *found = memchr(*text, last, (size_t)(scanner->length - scanner->at));
    const int64_t bytes = found ? found + 1 - *text : scanner->length - scanner->at;
    scanner->at += bytes;
    return bytes;
}

bool vf_scanner_line(vf_scanner *scanner, char *line, size_t capacity)
{
    size_t length = 0;
    int byte = vf_scanner_byte(scanner);
    const bool found = byte >= 0;
    for (; byte >= 0 && byte != '\n'; byte = vf_scanner_byte(scanner))
        if (length + 1 < capacity && byte != '\r')
            line[length++] = (char)byte;
    line[length] = 0;
    return found;
}

/* Takes only words that are wholly in the text. */
static int64_t take_words(vf_scanner *scanner, int64_t most, const char **words)
{
    const char *at = scanner->text + scanner->at, *end = scanner->text + scanner->length;
    const bool last = scanner->start + scanner->length >= scanner->file_bytes;
    int64_t count = 0;
    for (; count < most; count++) {
        while (at < end && vf_is_blank(*at))
            at++;
        const char *word = at;
        while (at < end && !vf_is_blank(*at))
            at++;
        if (at == word || (at == end && !last)) {
            at = word;
            break;
        }
        if (words)
            words[count] = word;
    }
    scanner->at = at - scanner->text;
    return count;
}

int64_t vf_scanner_words(vf_scanner *scanner, int64_t most, const char **words)
{
    for (;;) {
        const int64_t count = take_words(scanner, most, words);
        if (count > 0 || scanner->length - scanner->at > VF_LONGEST_WORD || !refill(scanner))
            return count;
    }
}

bool vf_scanner_skip_words(vf_scanner *scanner, int64_t count)
{
    for (int64_t passed = 1; count > 0 && passed > 0; count -= passed)
        passed = vf_scanner_words(scanner, count, NULL);
    return count == 0;
}
