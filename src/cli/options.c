/* Parses a command's options from its table. */
#include "cli/options.h"

#include "io/try.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_LONG_CODE = 256, HELP_COLUMN = 26 };

static int option_count(const cli_command *command)
{
    int count = 0;
    while (command->options && count < CLI_MAX_OPTIONS && command->options[count].name)
        count++;
    return count;
}

static int option_code(const cli_command *command, int index)
{
    const char letter = command->options[index].letter;
    return letter ? letter : FIRST_LONG_CODE + index;
}

static vf_status store_value(cli_arguments *arguments, int index, const char *text)
{
    const cli_option *option = &arguments->command->options[index];
    arguments->values[index] = text;
    if (!option->repeatable)
        return VF_OK;
    if (arguments->repeat_count == CLI_MAX_REPEATS)
        return vf_fail(VF_ERROR_INPUT, "--%s can be given %d times at most", option->name,
                       CLI_MAX_REPEATS);
    arguments->repeats[arguments->repeat_count].option = index;
    arguments->repeats[arguments->repeat_count++].text = text;
    return VF_OK;
}

/* Stores the option that getopt_long has just returned. */
static vf_status store_option(cli_arguments *arguments, int code, const char *word)
{
    const cli_command *command = arguments->command;
    if (code == 'h') {
        arguments->help = true;
        return VF_OK;
    }
    if (code == ':')
        return vf_fail(VF_ERROR_INPUT, "%s needs a value", word);
    for (int i = 0; i < option_count(command); i++)
        if (code == option_code(command, i))
            return store_value(arguments, i, optarg ? optarg : "");
    const char letter[] = {'-', (char)optopt, 0};
    return vf_fail(VF_ERROR_INPUT, "%s has no option %s; see 'voroflip %s --help'", command->name,
                   strncmp(word, "--", 2) == 0 ? word : letter, command->name);
}

vf_status cli_parse(const cli_command *command, int argc, char **argv, cli_arguments *arguments)
{
    struct option longs[CLI_MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * CLI_MAX_OPTIONS + 3] = ":h";
    for (int i = 0; i < option_count(command); i++) {
        const cli_option *option = &command->options[i];
        longs[i + 1] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                            option_code(command, i)};
        if (option->letter)
            letters[strlen(letters)] = option->letter;
        if (option->letter && option->value)
            letters[strlen(letters)] = ':';
    }

    *arguments = (cli_arguments){.command = command};
    optind = 0; /* forgets an earlier call */
    for (int code; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1;)
        TRY(store_option(arguments, code, argv[optind - 1]));
    arguments->operands = (const char **)argv + optind;
    arguments->operand_count = argc - optind;
    const bool too_many =
        command->max_operands != CLI_ANY_NUMBER && arguments->operand_count > command->max_operands;
    if (!arguments->help && (too_many || arguments->operand_count < command->min_operands))
        return vf_fail(VF_ERROR_INPUT, "too %s arguments; usage: voroflip %s %s",
                       too_many ? "many" : "few", command->name, command->usage);
    return VF_OK;
}

void cli_print_help(const cli_command *command)
{
    printf("Usage: voroflip %s %s\n\n%s\n", command->name, command->usage, command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    for (int i = 0; i < option_count(command); i++) {
        const cli_option *option = &command->options[i];
        if (option->heading || i == 0)
            printf("\n%s:\n", option->heading ? option->heading : "Options");
        int width = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
        width += printf("--%s %s", option->name, option->value ? option->value : "");
        if (width >= HELP_COLUMN) {
            printf("\n");
            width = 0;
        }
        printf("%*s %s\n", HELP_COLUMN - width, "", option->help);
    }
}

static int option_index(const cli_arguments *arguments, const char *name)
{
    for (int i = 0; i < option_count(arguments->command); i++)
        if (strcmp(arguments->command->options[i].name, name) == 0)
            return i;
    return -1;
}

const cli_option *cli_find_option(const cli_arguments *arguments, const char *name)
{
    const int index = option_index(arguments, name);
    return index < 0 ? NULL : &arguments->command->options[index];
}

const char *cli_text(const cli_arguments *arguments, const char *name)
{
    const int index = option_index(arguments, name);
    return index < 0 ? NULL : arguments->values[index];
}

const char *cli_repeated_text(const cli_arguments *arguments, const char *name, int turn)
{
    const int index = option_index(arguments, name);
    for (int at = 0; at < arguments->repeat_count; at++)
        if (arguments->repeats[at].option == index && turn-- == 0)
            return arguments->repeats[at].text;
    return NULL;
}

bool cli_given(const cli_arguments *arguments, const char *name)
{
    return cli_text(arguments, name) != NULL;
}

const char *cli_first_given(const cli_arguments *arguments, const char *const *names)
{
    while (*names && !cli_given(arguments, *names))
        names++;
    return *names;
}

vf_status cli_exclude(const cli_arguments *arguments, const char *name, const char *const *others)
{
    const char *other = cli_given(arguments, name) ? cli_first_given(arguments, others) : NULL;
    return other ? vf_fail(VF_ERROR_INPUT, "give --%s or --%s, not both", name, other) : VF_OK;
}

vf_status cli_required(const cli_arguments *arguments, const char *name, const char **text)
{
    const cli_command *command = arguments->command;
    *text = cli_text(arguments, name);
    if (!*text)
        return vf_fail(VF_ERROR_INPUT, "--%s is required; usage: voroflip %s %s", name,
                       command->name, command->usage);
    return VF_OK;
}
