/* Reads a scene file with inih. */
#include "cli/render/scene.h"

#include "io/try.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_BYTES = 1 << 20, NAME_BYTES = 64 };

static const char *const sections[] = {"data", "look", "camera", "output", NULL};

typedef struct {
    render_scene *scene;
    char *rest;  /* of the file */
    char *entry; /* the latest line, joined with those that continue it */
    int line, lines_joined;
    vf_status status;
} reader;

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcasecmp(word, *words) != 0)
        words++;
    return *words != NULL;
}

static bool is_colour_code(const char *hash)
{
    const size_t digits = strspn(hash + 1, "0123456789abcdefABCDEF");
    return (digits == 3 || digits == 6) && !isalnum((unsigned char)hash[1 + digits]);
}

/* A comment follows a space, and is not in quotes. A colour follows a sign that expects a value. */
static char *find_comment(char *line)
{
    char quote = 0, previous = 0;
    char *at = line;
    for (; *at; at++) {
        const bool begins_value = previous && strchr("=:,", previous);
        const bool may_begin = !quote && (at == line || isspace((unsigned char)at[-1]));
        if (may_begin && (*at == ';' || (*at == '#' && !(begins_value && is_colour_code(at)))))
            break;
        if (*at == quote)
            quote = 0;
        else if (!quote && begins_value && (*at == '"' || *at == '\''))
            quote = *at;
        previous = isspace((unsigned char)*at) ? previous : *at;
    }
    return at;
}

/* Cuts the next line from the file, without its comment and the spaces round it. */
static char *cut_line(reader *state)
{
    char *line = state->rest + strspn(state->rest, " \t"), *end = line + strcspn(line, "\r\n");
    state->rest = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
    *end = 0;
    for (end = find_comment(line); end > line && isspace((unsigned char)end[-1]);)
        end--;
    *end = 0;
    return line;
}

static bool starts_an_entry(const char *text)
{
    text += strspn(text, " \t");
    return *text == '[' || isalpha((unsigned char)*text);
}

/* inih takes an indented key for more of the value above, and has room for about 200 bytes. So it
 * is given each line trimmed and cut short, and values are taken from `entry`. */
static char *next_line(char *buffer, int room, void *stream)
{
    reader *state = stream;
    if (!*state->rest || state->status != VF_OK)
        return NULL;
    state->line++;
    if (state->lines_joined > 0) {
        state->lines_joined--;
        *buffer = 0;
        return buffer;
    }
    state->entry = cut_line(state);
    char *end = strchr(state->entry, 0);
    while (end > state->entry && strchr(",=", end[-1]) && *state->rest &&
           !starts_an_entry(state->rest)) {
        const char *more = cut_line(state);
        const size_t length = strlen(more);
        memmove(end, more, length + 1);
        end += length;
        state->lines_joined++;
    }
    snprintf(buffer, (size_t)room - 2, "%s", state->entry);
    return buffer;
}

/* Keys may have any case, _ for -, and either spelling of colour. */
static void normalise(const char *typed, char name[NAME_BYTES])
{
    int length = 0;
    for (typed += strspn(typed, " \t-"); *typed && length < NAME_BYTES - 2; typed++) {
        if (tolower((unsigned char)*typed) == 'r' && length >= 4 &&
            strncmp(name + length - 4, "colo", 4) == 0)
            name[length++] = 'u';
        name[length++] = strchr("_ \t", *typed) ? '-' : (char)tolower((unsigned char)*typed);
    }
    while (length > 0 && name[length - 1] == '-')
        length--;
    name[length] = 0;
}

static const char *section_of(const cli_command *command, const cli_option *option)
{
    for (; option >= command->options; option--)
        for (const char *const *section = sections; option->heading && *section; section++)
            if (strcasecmp(option->heading, *section) == 0)
                return *section;
    return sections[0];
}

/* A relative path starts at the scene's folder, whose name is never part of a pattern. */
static char *resolve(const render_scene *scene, const char *name, const char *value)
{
    const char *home = strncmp(value, "~/", 2) == 0 ? getenv("HOME") : NULL;
    const char *folder = home ? home : *value == '/' ? "" : scene->path;
    const size_t length = home ? strlen(home) : (size_t)(basename(folder) - folder);
    value += home != NULL;
    char *path = malloc(2 * length + strlen(value) + 1), *end = path;
    if (!path)
        return NULL;
    sprintf(path, "%.*s%s", (int)length, folder, value);
    const bool numbered = strcmp(name, "path") == 0;
    const bool wild =
        strcmp(name, "input") == 0 && strpbrk(value, "*?[") && access(path, F_OK) != 0;
    for (size_t i = 0; i < length; i++) {
        if (numbered ? folder[i] == '%' : wild && strchr("*?[\\", folder[i]))
            *end++ = numbered ? '%' : '\\';
        *end++ = folder[i];
    }
    memcpy(end, value, strlen(value) + 1);
    return path;
}

static vf_status keep(render_scene *scene, const cli_option *option, const char *value,
                      bool is_path)
{
    const ptrdiff_t index = option - scene->arguments.command->options;
    if (scene->arguments.values[index])
        return VF_OK;
    scene->keys[index].text = is_path ? resolve(scene, option->name, value) : strdup(value);
    scene->arguments.values[index] = scene->keys[index].text;
    return scene->keys[index].text ? VF_OK : vf_out_of_memory();
}

static vf_status take_value(render_scene *scene, const cli_option *option, char *value)
{
    value += strspn(value, " \t");
    const size_t length = strlen(value);
    if (length >= 2 && strchr("\"'", *value) && value[length - 1] == *value) {
        value[length - 1] = 0;
        value++;
    }
    if (!*value || (!option->value && is_among(value, CLI_NAMES("no", "false", "off", "0"))))
        return VF_OK;
    if (!option->value && !is_among(value, CLI_NAMES("yes", "true", "on", "1")))
        return vf_fail(VF_ERROR_INPUT, "%s takes yes or no, not '%s'", option->name, value);
    if (!option->value)
        return keep(scene, option, "", false);
    const bool is_path =
        is_among(option->name, CLI_NAMES("input", "mask", "run", "path", "movie")) &&
        strcasecmp(value, "none") != 0;
    const bool is_word = !is_path && (strchr(option->value, '|') || strstr(option->value, "AXES"));
    for (char *letter = value; is_word && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return keep(scene, option, value, is_path);
}

static vf_status take_key(reader *state, const char *typed_section, const char *typed_name)
{
    render_scene *scene = state->scene;
    const cli_command *command = scene->arguments.command;
    char section[NAME_BYTES], name[NAME_BYTES];
    normalise(typed_section, section);
    normalise(typed_name, name);
    const cli_option *option = cli_find_option(&scene->arguments, name);
    if (*section && !is_among(section, sections))
        return vf_fail(VF_ERROR_INPUT,
                       "'%s' is in the unknown section [%s]; there are [data], [look], [camera] "
                       "and [output]",
                       typed_name, typed_section);
    if (!option)
        return vf_fail(VF_ERROR_INPUT, "unknown key '%s'; see 'voroflip render --help'",
                       typed_name);
    if (strcmp(section, section_of(command, option)) != 0)
        return vf_fail(VF_ERROR_INPUT, "the key '%s' belongs in [%s]", typed_name,
                       section_of(command, option));
    int *line = &scene->keys[option - command->options].line;
    if (*line)
        return vf_fail(VF_ERROR_INPUT, "the key '%s' is on line %d too", typed_name, *line);
    *line = state->line;
    return take_value(scene, option, strpbrk(state->entry, "=:") + 1);
}

static vf_status on_line(const render_scene *scene, int line, vf_status status, const char *message)
{
    return vf_fail(status, "%s, line %d: %s", scene->path, line, message);
}

static int handle(void *user, const char *section, const char *name, const char *value)
{
    reader *state = user;
    (void)value;
    state->status = take_key(state, section, name);
    return state->status == VF_OK;
}

/* Text pasted from a page has no-break spaces. One within a name is left alone. */
static void plain_spaces(char *text)
{
    static const char no_break[] = "\xc2\xa0", gaps[] = " \t\r\n=:,";
    for (char *at = text; (at = strstr(at, no_break)); at += 2)
        if (at == text || strchr(gaps, at[-1]) || strchr(gaps, at[2]))
            at[0] = at[1] = ' ';
}

static vf_status parse(render_scene *scene, char *text)
{
    FILE *file = fopen(scene->path, "rbe");
    const size_t bytes = file ? fread(text, 1, MOST_BYTES + 1, file) : 0;
    const int error = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (error)
        return vf_fail(VF_ERROR_INPUT, "cannot read %s: %s", scene->path, strerror(error));
    if (bytes > MOST_BYTES || strlen(text) < bytes)
        return vf_fail(VF_ERROR_INPUT,
                       "%s is no scene, which is UTF-8 text of at most 1 MiB; to draw data with no "
                       "scene, give --input",
                       scene->path);
    plain_spaces(text);
    reader state = {.scene = scene, .rest = text};
    const int line = ini_parse_stream(next_line, &state, handle, &state);
    if (state.status != VF_OK && line == state.line)
        return on_line(scene, line, state.status, vf_error_message());
    return line
               ? on_line(scene, line, VF_ERROR_INPUT, "this is neither a [section] nor key = value")
               : VF_OK;
}

vf_status render_scene_open(const cli_arguments *arguments, render_scene *scene)
{
    *scene = (render_scene){.arguments = *arguments};
    if (arguments->operand_count == 0)
        return VF_OK;
    scene->path = arguments->operands[0];
    char *text = calloc(MOST_BYTES + 2, 1);
    const vf_status status = text ? parse(scene, text) : vf_out_of_memory();
    free(text);
    return status;
}

void render_scene_close(render_scene *scene)
{
    for (int i = 0; i < CLI_MAX_OPTIONS; i++)
        free(scene->keys[i].text);
}

vf_status render_scene_suggest(render_scene *scene, const char *name, const char *text)
{
    const cli_option *option = cli_find_option(&scene->arguments, name);
    if (!option || scene->keys[option - scene->arguments.command->options].line)
        return VF_OK;
    return keep(scene, option, text, false);
}

vf_status render_scene_blame(const render_scene *scene, vf_status status)
{
    char name[NAME_BYTES];
    const char *message = vf_error_message();
    if (status == VF_OK || sscanf(message, "--%63[a-z-]", name) != 1)
        return status;
    const cli_option *option = cli_find_option(&scene->arguments, name);
    const ptrdiff_t index = option ? option - scene->arguments.command->options : 0;
    if (!option || !scene->keys[index].line || !scene->keys[index].text)
        return status;
    return on_line(scene, scene->keys[index].line, status, message + 2);
}
