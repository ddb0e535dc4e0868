/* Reads the values of options as numbers, choices and axes. */
#include "cli/options.h"

#include "io/try.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 4096 };

static vf_status refuse_value(const char *name, const char *text, const char *wanted)
{
    return vf_fail(VF_ERROR_INPUT, "--%s takes %s, not '%s'", name, wanted, text);
}

vf_status cli_integer(const cli_arguments *arguments, const char *name, int64_t least, int64_t most,
                      int64_t *value)
{
    const char *text = cli_text(arguments, name);
    if (!text)
        return VF_OK;
    char *end = NULL;
    errno = 0;
    const int64_t number = strtoll(text, &end, 10);
    if (end != text && !*end && !errno && number >= least && number <= most) {
        *value = number;
        return VF_OK;
    }
    char wanted[96];
    (void)snprintf(wanted, sizeof wanted,
                   most == INT64_MAX ? "a whole number from %" PRId64 " up"
                                     : "a whole number from %" PRId64 " to %" PRId64,
                   least, most);
    return refuse_value(name, text, wanted);
}

/* Reads the finite number that fills the first `length` characters. The copy keeps strtod from
 * taking "0x4" as hexadecimal when x is the separator. */
static bool parse_real(const char *text, size_t length, double *value)
{
    char *word = strndup(text, length);
    char *end = NULL;
    if (!word)
        return false;
    *value = strtod(word, &end);
    const bool whole = end != word && !*end;
    free(word);
    return whole && isfinite(*value);
}

vf_status cli_real(const cli_arguments *arguments, const char *name, double *value)
{
    const char *text = cli_text(arguments, name);
    if (text && !parse_real(text, strlen(text), value))
        return refuse_value(name, text, "a number");
    return VF_OK;
}

vf_status cli_positive(const cli_arguments *arguments, const char *name, double *value)
{
    const char *text = cli_text(arguments, name);
    if (text && !(parse_real(text, strlen(text), value) && *value > 0))
        return refuse_value(name, text, "a positive number");
    return VF_OK;
}

vf_status cli_reals(const cli_arguments *arguments, const char *name, char separator, int capacity,
                    double *values, int *count)
{
    const char *text = cli_text(arguments, name);
    if (!text)
        return VF_OK;
    *count = 0;
    for (const char *word = text;; word++) {
        const char *end = strchrnul(word, separator);
        if (*count == capacity || !parse_real(word, (size_t)(end - word), &values[(*count)++]))
            return vf_fail(VF_ERROR_INPUT,
                           "--%s takes up to %d numbers with '%c' between them, not '%s'", name,
                           capacity, separator, text);
        word = end;
        if (!*word)
            return VF_OK;
    }
}

vf_status cli_choice(const cli_arguments *arguments, const char *name, int *value)
{
    const char *text = cli_text(arguments, name);
    if (!text)
        return VF_OK;
    const char *choices = cli_find_option(arguments, name)->value;
    int position = 0;
    for (const char *word = choices; *word; position++) {
        const size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncmp(word, text, length) == 0) {
            *value = position;
            return VF_OK;
        }
        word += length + (word[length] == '|');
    }
    return refuse_value(name, text, choices);
}

vf_status cli_axes(const cli_arguments *arguments, const char *name, bool value[3])
{
    const char *text = cli_text(arguments, name);
    if (!text)
        return VF_OK;
    if (strcmp(text, "none") != 0 && (!strpbrk(text, "xyz") || text[strspn(text, "xyz,")]))
        return refuse_value(name, text, "'none' or letters from xyz");
    for (int axis = 0; axis < 3; axis++)
        value[axis] = strchr(text, 'x' + axis) != NULL;
    return VF_OK;
}

const char *cli_axes_text(const bool chosen[3])
{
    static const char *const texts[] = {"none", "x", "y", "xy", "z", "xz", "yz", "xyz"};
    return texts[chosen[0] + 2 * chosen[1] + 4 * chosen[2]];
}

static vf_status parse_bytes(const cli_arguments *arguments, const char *name, size_t *value)
{
    static const char units[] = "KMGT";
    const char *text = cli_text(arguments, name);
    if (!text)
        return VF_OK;
    char *end = NULL;
    double bytes = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        bytes = ldexp(bytes, 10 * (int)(unit - units + 1));
        end++;
    }
    const bool ends_well = !*end || strcasecmp(end, "B") == 0 || strcasecmp(end, "iB") == 0;
    if (!ends_well || !(bytes >= 1 && bytes < 0x1p63))
        return refuse_value(name, text, "a size such as 512M or 8G");
    *value = (size_t)bytes;
    return VF_OK;
}

vf_status cli_context_config(const cli_arguments *arguments, const vf_exchange *exchange,
                             vf_context_config *config)
{
    int device = VF_DEVICE_AUTO; /* the words of --device are in the enum's order */
    int64_t threads = 0;
    TRY(cli_choice(arguments, "device", &device));
    TRY(cli_integer(arguments, "threads", 1, MAX_THREADS, &threads));
    *config = (vf_context_config){
        .device = (vf_device_kind)device, .threads = (int)threads, .exchange = exchange};
    return parse_bytes(arguments, "memory-limit", &config->memory_limit);
}
