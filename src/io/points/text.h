/* A text file in memory, and its lines. */
#ifndef VF_IO_POINTS_TEXT_H
#define VF_IO_POINTS_TEXT_H

#include "voroflip.h"

/** Characters that are not terminated. */
typedef struct {
    const char *begin, *end;
} vf_span;

/** The arguments of "%.*s" for a span, cut to a length that suits a message. */
#define VF_SHOWN(span)                                                                             \
    (int)((span).end - (span).begin < 60 ? (span).end - (span).begin : 60), (span).begin

typedef struct {
    const char *path;
    vf_span all;
    char newline;
    size_t unreleased; /* bytes read since the pages were last given back */
} vf_text;

/** A place in a text. `number` counts lines from 1 and is that of `line`. */
typedef struct {
    const vf_text *text;
    const char *next;
    vf_span line; /* without its line end */
    int64_t number;
} vf_cursor;

/** Maps the file. `path` is borrowed. Release with vf_text_close, also after a failure. */
vf_status vf_text_open(const char *path, vf_text *text);
void vf_text_close(vf_text *text);

/** Reports that `bytes` more were read, so that a long file never stays in memory whole. */
void vf_text_consumed(vf_text *text, size_t bytes);

/** The place before the first line. */
vf_cursor vf_text_start(const vf_text *text);
/** Moves to the next line, or returns false at the end. */
bool vf_next_line(vf_cursor *cursor);
/** Skips empty lines, and says whether anything follows them. */
bool vf_more_follows(vf_cursor *cursor);

/** Puts the file and the line in front of the latest message if `status` is a failure. */
vf_status vf_at_line(const vf_cursor *cursor, vf_status status);

vf_span vf_span_of(const char *string);
bool vf_spans_equal(vf_span a, vf_span b);
/** In any letter case. */
bool vf_is_word(vf_span span, const char *word);
/** Moves the span past `prefix` if it starts with that. */
bool vf_take_prefix(vf_span *span, const char *prefix);

bool vf_span_has(vf_span span, char letter);

static inline bool vf_is_empty(vf_span span)
{
    return span.begin == span.end;
}

static inline bool vf_is_space(char letter)
{
    return letter == ' ' || letter == '\t';
}

/** Without the spaces and tabs around it. */
static inline vf_span vf_trimmed(vf_span span)
{
    while (span.begin < span.end && vf_is_space(*span.begin))
        span.begin++;
    while (span.begin < span.end && vf_is_space(span.end[-1]))
        span.end--;
    return span;
}

/** The nearest double, if all of the span is a number with `decimal` as its decimal mark. */
bool vf_parse_real(vf_span span, char decimal, double *value);
/** The same for a whole number, which may be written as 7.0 or 7e0. */
bool vf_parse_integer(vf_span span, char decimal, int64_t *value);

#endif
