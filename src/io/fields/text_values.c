/* Reads values that are written as words. One thread finds the words and all convert them. */
#include "io/fields/text_values.h"

#include "io/fields/formats.h"
#include "io/fields/scanner.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 1 << 15, SHOWN_LETTERS = 32 };

typedef struct {
    int64_t offset, next; /* of the first value, and the number of the one that the scanner is at */
    bool fractions;
    const char *words[BATCH];
    vf_scanner scanner;
} text_values;

/* Stores the low bytes, after checking that the others hold nothing. */
static bool store_integer(uint64_t bits, vf_type type, void *to)
{
    const size_t size = vf_type_size(type);
    const uint64_t bias = vf_type_kind(type) == 'i' ? UINT64_C(1) << (8 * size - 1) : 0;
    memcpy(to, (char *)&bits + (VF_HOST_IS_BIG_ENDIAN ? sizeof bits - size : 0), size);
    return size == sizeof bits || (bits + bias) >> 8 * size == 0;
}

static bool convert(const char *word, vf_type type, bool fraction, void *to)
{
    char *end = NULL;
    bool fits = true;
    errno = 0;
    if (fraction) {
        const double value = strtod(word, &end);
        fits = value >= 0 && value <= 1 && store_integer(lround(value * UINT8_MAX), type, to);
    } else if (type == VF_FLOAT32) {
        *(float *)to = strtof(word, &end);
    } else if (type == VF_FLOAT64) {
        *(double *)to = strtod(word, &end);
    } else if (vf_type_kind(type) == 'i') {
        fits = store_integer((uint64_t)strtoll(word, &end, 10), type, to) && !errno;
    } else {
        fits = store_integer(strtoull(word, &end, 10), type, to) && !errno && *word != '-';
    }
    if (fits && *end == '.' && vf_type_kind(type) != 'f')
        end += 1 + strspn(end + 1, "0"); /* a whole number written as 1.0 */
    return fits && vf_is_blank(*end);
}

static vf_status convert_batch(const vf_source *source, int64_t count, char *values)
{
    const text_values *text = source->state;
    const size_t size = vf_type_size(source->type);
    int64_t bad = count;
#pragma omp parallel for num_threads(source->options.threads) reduction(min : bad)
    for (int64_t i = 0; i < count; i++)
        if (!convert(text->words[i], source->type, text->fractions, values + i * size))
            bad = vf_least(bad, i);
    if (bad == count)
        return VF_OK;
    const char *word = text->words[bad];
    return vf_fail(VF_ERROR_INPUT, "value %" PRId64 " of '%s' is '%.*s', which is not of type %s",
                   text->next - count + bad + 1, source->array,
                   (int)vf_least((int64_t)strcspn(word, " \t\r\n"), SHOWN_LETTERS), word,
                   vf_type_name(source->type));
}

static vf_status too_few(const vf_source *source)
{
    return vf_fail(VF_ERROR_INPUT, "the file is truncated: '%s' has too few values", source->array);
}

static vf_status read_text(vf_source *source, int64_t first_row, int64_t rows, void *values)
{
    text_values *text = source->state;
    const int64_t first = first_row * vf_source_width(source);
    const int64_t end = first + rows * vf_source_width(source);
    if (first < text->next) {
        vf_scanner_seek(&text->scanner, text->offset);
        text->next = 0;
    }
    if (!vf_scanner_skip_words(&text->scanner, first - text->next))
        return too_few(source);
    for (text->next = first; text->next < end;) {
        char *to = (char *)values + (text->next - first) * vf_type_size(source->type);
        const int64_t count =
            vf_scanner_words(&text->scanner, vf_least(BATCH, end - text->next), text->words);
        text->next += count;
        TRY(count > 0 ? convert_batch(source, count, to) : too_few(source));
    }
    return VF_OK;
}

vf_status vf_use_text_values(vf_source *source, int64_t offset, bool fractions)
{
    text_values *text = vf_source_new_state(source, sizeof *text);
    if (!text)
        return vf_out_of_memory();
    text->offset = offset;
    text->fractions = fractions;
    text->scanner.file = source->file;
    text->scanner.file_bytes = source->file_bytes;
    vf_scanner_seek(&text->scanner, offset);
    source->read = read_text;
    return VF_OK;
}
