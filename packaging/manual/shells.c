/* Completion of commands, options and their values, for bash, zsh and fish. */
#include "manual.h"

#include <stdio.h>
#include <string.h>

static const char word_letters[] = "abcdefghijklmnopqrstuvwxyz0123456789-";

/* Prints the words of a value such as "T|auto". Capitals stand for what the user chooses. */
static void print_choices(const cli_option *option)
{
    for (const char *word = option->value; *word; word += *word == '|') {
        const size_t length = strcspn(word, "|");
        if (strspn(word, word_letters) == length)
            printf("%.*s ", (int)length, word);
        word += length;
    }
}

static bool has_choices(const cli_option *option)
{
    return option->value && strchr(option->value, '|') && !strchr(option->value, '.');
}

/* Prints the words that an operand can be: the tables, or those that --help lists in a column. */
static void print_operands(const cli_command *command)
{
    if (strstr(command->usage, "TABLE")) {
        fputs("frames ", stdout);
        for (int table = 0; table < VF_TABLES; table++)
            printf("%s ", vf_table_name((vf_table_kind)table));
    }
    for (const char *at = command->details; at && (at = strstr(at, "\n  "));) {
        for (at += 3;; at += 2) {
            const size_t length = strspn(at, word_letters);
            const bool listed = strncmp(at + length, ", ", 2) == 0;
            if (length > 0 && (listed || strncmp(at + length, "  ", 2) == 0))
                printf("%.*s ", (int)length, at);
            at += length;
            if (!listed)
                break;
        }
    }
}

/* Prints text between single quotes, with a backslash before each of `special`. */
static void print_quotable(const char *text, const char *special)
{
    for (; *text; text++)
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
}

static void print_bash_command(const cli_command *command)
{
    printf("    %s)\n        options='--help", command->name);
    EACH_OPTION (option, command)
        printf(" --%s", option->name);
    printf("'\n        case $previous in\n");
    EACH_OPTION (option, command) {
        if (!option->value)
            continue;
        printf("        --%s", option->name);
        if (option->letter)
            printf(" | -%c", option->letter);
        fputs(") words='", stdout);
        if (has_choices(option))
            print_choices(option);
        puts("' ;;");
    }
    fputs("        *) words='", stdout);
    print_operands(command);
    puts("' operand=1 ;;\n        esac\n        ;;");
}

void write_bash_completion(void)
{
    puts("# Completion of voroflip for bash. Where no word fits, files are offered.\n"
         "_voroflip() {\n"
         "    local current=$2 previous=$3 options='--help --version' words='' operand=''\n"
         "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "    ((COMP_CWORD > 1)) && case ${COMP_WORDS[1]} in");
    EACH_COMMAND (command)
        print_bash_command(command);
    fputs("    esac\n    ((COMP_CWORD > 1)) || words='", stdout);
    EACH_COMMAND (command)
        printf("%s ", command->name);
    puts("'\n"
         "    [[ $current == -* ]] && words=$options operand=''\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
         "    if [[ $operand && ${#COMPREPLY[@]} -gt 0 ]]; then\n"
         "        mapfile -t -O \"${#COMPREPLY[@]}\" COMPREPLY < <(compgen -f -- \"$current\")\n"
         "    fi\n"
         "}\n"
         "complete -o default -o filenames -F _voroflip voroflip");
}

static void print_zsh_option(const cli_option *option, const char *spelling)
{
    printf(" \\\n            '%s%s[", option->repeatable ? "*" : "", spelling);
    print_quotable(option->help, "[]\\");
    putchar(']');
    if (option->value) {
        putchar(':');
        print_quotable(option->value, ":\\");
        fputs(has_choices(option) ? ":(" : ":_files", stdout);
    }
    if (has_choices(option)) {
        print_choices(option);
        putchar(')');
    }
    putchar('\'');
}

void write_zsh_completion(void)
{
    puts("#compdef voroflip\n\nif ((CURRENT == 2)); then\n    local -a names=(");
    EACH_COMMAND (command) {
        printf("        '%s:", command->name);
        print_quotable(command->summary, "\\");
        puts("'");
    }
    puts("    )\n    _describe command names\nelse\n    shift words\n    ((CURRENT--))\n"
         "    case $words[1] in");
    EACH_COMMAND (command) {
        printf("    %s)\n        _arguments '--help[list the options]'", command->name);
        EACH_OPTION (option, command) {
            char spelling[64];
            snprintf(spelling, sizeof spelling, "--%s%s", option->name, option->value ? "=" : "");
            print_zsh_option(option, spelling);
            if (option->letter)
                print_zsh_option(option, (char[]){'-', option->letter, 0});
        }
        fputs(" \\\n            '*:operand:{_files; compadd -- ", stdout);
        print_operands(command);
        puts("}'\n        ;;");
    }
    puts("    esac\nfi");
}

static void end_fish_line(const char *description)
{
    fputs(" -d '", stdout);
    print_quotable(description, "\\");
    puts("'");
}

void write_fish_completion(void)
{
    puts("# Completion of voroflip for fish.\n"
         "function __voroflip_runs\n"
         "    set -l words (commandline -opc)\n"
         "    test \"$words[2]\" = \"$argv[1]\"\n"
         "end\n"
         "complete -c voroflip -l help -d 'list the commands or options'\n"
         "complete -c voroflip -n __voroflip_runs -l version -d 'print the version'");
    EACH_COMMAND (command) {
        printf("complete -c voroflip -n __voroflip_runs -f -a %s", command->name);
        end_fish_line(command->summary);
        printf("complete -c voroflip -n '__voroflip_runs %s' -a '", command->name);
        print_operands(command);
        puts("'");
        EACH_OPTION (option, command) {
            printf("complete -c voroflip -n '__voroflip_runs %s' -l %s%s", command->name,
                   option->name, option->value ? " -r" : "");
            if (option->letter)
                printf(" -s %c", option->letter);
            if (has_choices(option)) {
                fputs(" -f -a '", stdout);
                print_choices(option);
                putchar('\'');
            }
            end_fish_line(option->help);
        }
    }
}
