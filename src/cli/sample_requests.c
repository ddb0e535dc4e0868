/* What --sample asks for. */
#include "cli/sample_requests.h"

#include "cli/format_options.h"
#include "io/host.h"
#include "io/try.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Room for a suffix such as "_x" or "_12". */
enum { STEM_BYTES = VF_SAMPLE_NAME_BYTES - 3 };

static bool is_plain_file(const char *path)
{
    struct stat about;
    return vf_lent_array(path) || (stat(path, &about) == 0 && S_ISREG(about.st_mode));
}

vf_status cli_match_files(const char *pattern, cli_matches *matches)
{
    *matches = (cli_matches){0};
    if (is_plain_file(pattern))
        return vf_file_list_open(&pattern, 1, &matches->list);
    glob_t *found = &matches->found;
    if (glob(pattern, GLOB_NOSORT, NULL, found) != 0 || !is_plain_file(found->gl_pathv[0]))
        return vf_fail(VF_ERROR_INPUT, "no file matches %s", pattern);
    return vf_file_list_open((const char *const *)found->gl_pathv, (int)found->gl_pathc,
                             &matches->list);
}

void cli_matches_close(cli_matches *matches)
{
    vf_file_list_close(&matches->list);
    globfree(&matches->found);
}

static bool names_files(const char *pattern)
{
    cli_matches matches;
    const bool found = cli_match_files(pattern, &matches) == VF_OK;
    cli_matches_close(&matches);
    return found;
}

static bool is_letter(char letter)
{
    return isalpha((unsigned char)letter) != 0;
}

static bool is_plain_name(const char *name, size_t length)
{
    for (size_t at = 0; at < length; at++)
        if (!isalnum((unsigned char)name[at]) && name[at] != '_')
            return false;
    return is_letter(*name) && length < STEM_BYTES;
}

static const char *unless_empty(const char *text)
{
    return text && *text ? text : NULL;
}

static vf_status cut_into_parts(cli_sample_request *request)
{
    char *rest = request->parts;
    const size_t name_length = strcspn(rest, "=/");
    if (rest[name_length] == '=') {
        if (!is_plain_name(rest, name_length))
            return vf_fail(VF_ERROR_INPUT,
                           "a column's name is a letter and up to %d more letters, digits or "
                           "underscores",
                           STEM_BYTES - 2);
        request->name = strsep(&rest, "=");
    }
    int channel = 0;
    char *last = strrchr(rest, ':');
    if (last && (!last[1] || cli_parse_channel(last + 1, &channel))) {
        *last = 0;
        request->component = unless_empty(last + 1);
    }
    const char *first = strsep(&rest, ":");
    const bool in_files = names_files(first);
    if (rest && !in_files)
        return vf_fail(VF_ERROR_INPUT, "no file matches %s", first);
    request->pattern = in_files ? first : NULL;
    request->array = unless_empty(in_files ? rest : first);
    if (!request->pattern && !request->array && !request->component)
        return vf_fail(VF_ERROR_INPUT, "name an array of the input, or other files");
    return VF_OK;
}

static vf_status add_request(cli_sample_requests *requests, const char *text, size_t length)
{
    if (requests->count == VF_MAX_SAMPLES || length >= PATH_MAX)
        return vf_fail(VF_ERROR_INPUT, "--sample takes at most %d fields, of %d characters each",
                       VF_MAX_SAMPLES, PATH_MAX - 1);
    cli_sample_request *request = &requests->items[requests->count++];
    *request = (cli_sample_request){0};
    memcpy(request->typed, text, length);
    memcpy(request->parts, text, length);
    const vf_status status = cut_into_parts(request);
    return status == VF_OK ? VF_OK
                           : vf_fail(status, "--sample %s: %s", request->typed, vf_error_message());
}

vf_status cli_parse_samples(const cli_arguments *arguments, cli_sample_requests *requests)
{
    requests->count = 0;
    const char *list = NULL;
    for (int turn = 0; (list = cli_repeated_text(arguments, "sample", turn)); turn++)
        for (bool more = true; more;) {
            list += strspn(list, " ");
            const size_t length = strcspn(list, ",");
            TRY(add_request(requests, list, length));
            more = list[length] == ',';
            list += length + more;
        }
    return VF_OK;
}

/* Keeps the runs of letters and digits from the first letter on, with underscores between. */
static void make_stem(const char *text, size_t length, char stem[STEM_BYTES])
{
    size_t used = 0;
    for (size_t at = 0; at < length && used + 1 < STEM_BYTES; at++) {
        if (used ? isalnum((unsigned char)text[at]) : is_letter(text[at]))
            stem[used++] = text[at];
        else if (used && stem[used - 1] != '_')
            stem[used++] = '_';
    }
    stem[used && stem[used - 1] == '_' ? used - 1 : used] = 0;
}

void cli_name_sample(const cli_sample_request *request, int component, int components,
                     char name[VF_SAMPLE_NAME_BYTES])
{
    char stem[STEM_BYTES] = "";
    if (request->name) {
        (void)snprintf(stem, sizeof stem, "%s", request->name);
    } else if (request->array) {
        const char *wildcard = strrchr(request->array, '*'); /* it stands for the frames */
        const char *own =
            wildcard && strchr(wildcard, '/') ? strchr(wildcard, '/') : request->array;
        make_stem(own, strlen(own), stem);
    } else if (request->pattern) {
        const char *file = basename(request->pattern);
        make_stem(file, strcspn(file, ".*?["), stem);
    }
    char *end = stpcpy(name, *stem ? stem : "sample");
    if (request->component ? request->name != NULL : components == 1)
        return;
    if (request->component && is_letter(*request->component))
        (void)snprintf(end, 4, "_%c", *request->component);
    else if (!request->component && components <= 3)
        (void)snprintf(end, 4, "_%c", 'x' + component);
    else
        (void)snprintf(end, 4, "_%u", (unsigned)component % 100);
}
