/* A text file in memory, and its lines. */
#include "io/points/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SAMPLE_BYTES = 1 << 16, RESIDENT_BYTES = 1 << 24 };

static size_t length_of(vf_span span)
{
    return (size_t)(span.end - span.begin);
}

static vf_status map(int descriptor, vf_text *text)
{
    struct stat facts;
    if (fstat(descriptor, &facts) != 0 || !S_ISREG(facts.st_mode))
        return vf_fail(VF_ERROR_INPUT, "%s is not a plain file", text->path);
    if (facts.st_size == 0)
        return vf_fail(VF_ERROR_INPUT, "%s is empty", text->path);
    const char *bytes = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return vf_fail(VF_ERROR_IO, "cannot read %s: %s", text->path, strerror(errno));
    text->all = (vf_span){bytes, bytes + facts.st_size};

    const size_t sample = facts.st_size < SAMPLE_BYTES ? (size_t)facts.st_size : SAMPLE_BYTES;
    if (memchr(bytes, 0, sample))
        return vf_fail(
            VF_ERROR_INPUT,
            "%s: unknown format: it is binary, or UTF-16 text, which must be saved as UTF-8; "
            "a bare binary field needs --raw",
            text->path);
    text->newline = !memchr(bytes, '\n', sample) && memchr(bytes, '\r', sample) ? '\r' : '\n';
    return VF_OK;
}

vf_status vf_text_open(const char *path, vf_text *text)
{
    *text = (vf_text){.path = path};
    /* Without O_NONBLOCK, a named pipe would wait for a writer before it could be refused. */
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK);
    if (descriptor < 0)
        return vf_fail(VF_ERROR_INPUT, "cannot open %s: %s", path, strerror(errno));
    const vf_status status = map(descriptor, text);
    close(descriptor);
    return status;
}

void vf_text_close(vf_text *text)
{
    if (text->all.begin)
        munmap((void *)text->all.begin, length_of(text->all));
    *text = (vf_text){0};
}

void vf_text_consumed(vf_text *text, size_t bytes)
{
    text->unreleased += bytes;
    if (text->unreleased > RESIDENT_BYTES) {
        madvise((void *)text->all.begin, length_of(text->all), MADV_DONTNEED);
        text->unreleased = 0;
    }
}

vf_cursor vf_text_start(const vf_text *text)
{
    vf_span content = text->all;
    vf_take_prefix(&content, "\xEF\xBB\xBF"); /* the byte-order mark */
    return (vf_cursor){.text = text, .next = content.begin};
}

bool vf_next_line(vf_cursor *cursor)
{
    const char *begin = cursor->next;
    const char *last = cursor->text->all.end;
    if (begin == last)
        return false;
    const char *end = memchr(begin, cursor->text->newline, (size_t)(last - begin));
    cursor->next = end ? end + 1 : last;
    end = end ? end : last;
    while (end > begin && end[-1] == '\r')
        end--;
    cursor->line = (vf_span){begin, end};
    cursor->number++;
    return true;
}

bool vf_more_follows(vf_cursor *cursor)
{
    for (vf_cursor ahead = *cursor; vf_next_line(&ahead); *cursor = ahead)
        if (!vf_is_empty(vf_trimmed(ahead.line)))
            return true;
    return false;
}

vf_status vf_at_line(const vf_cursor *cursor, vf_status status)
{
    if (status != VF_OK)
        (void)vf_fail(status, "%s, line %" PRId64 ": %s", cursor->text->path, cursor->number,
                      vf_error_message());
    return status;
}

vf_span vf_span_of(const char *string)
{
    return (vf_span){string, string + strlen(string)};
}

bool vf_spans_equal(vf_span a, vf_span b)
{
    return length_of(a) == length_of(b) &&
           (vf_is_empty(a) || memcmp(a.begin, b.begin, length_of(a)) == 0);
}

bool vf_is_word(vf_span span, const char *word)
{
    return length_of(span) == strlen(word) && strncasecmp(span.begin, word, length_of(span)) == 0;
}

bool vf_span_has(vf_span span, char letter)
{
    return !vf_is_empty(span) && memchr(span.begin, letter, length_of(span));
}

bool vf_take_prefix(vf_span *span, const char *prefix)
{
    const size_t length = strlen(prefix);
    if (length_of(*span) < length || memcmp(span->begin, prefix, length) != 0)
        return false;
    span->begin += length;
    return true;
}
