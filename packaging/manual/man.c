/* The manual page, in roff. */
#include "manual.h"

#include <stdio.h>
#include <string.h>

/* Prints up to the end of the line, and returns that end. */
static const char *print_escaped(const char *text)
{
    fputs("\\&", stdout); /* a leading dot would be a request */
    for (; *text && *text != '\n'; text++)
        if (*text == '\\' || *text == '-')
            fputs(*text == '-' ? "\\-" : "\\e", stdout);
        else if (*text == '\'' || *text == '^')
            fputs(*text == '^' ? "\\(ha" : "\\(aq", stdout);
        else
            putchar(*text);
    return text;
}

static void print_between(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    print_escaped(text);
    fputs(after, stdout);
}

/* Indented lines are lists or examples, and keep their layout. */
static void print_paragraphs(const char *text)
{
    bool verbatim = false;
    for (puts(".PP"); *text; text += *text == '\n') {
        if (verbatim != (*text == ' '))
            puts(verbatim ? ".EE" : ".EX");
        verbatim = *text == ' ';
        if (*text == '\n')
            fputs(".PP", stdout);
        else
            text = print_escaped(text);
        putchar('\n');
    }
    if (verbatim)
        puts(".EE");
}

static void print_option(const cli_option *option)
{
    if (option->heading)
        print_between(".PP\n\\fI", option->heading, "\\fR\n");
    puts(".TP");
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    print_between("\\fB\\-\\-", option->name, "\\fR");
    if (option->value)
        print_between(" \\fI", option->value, "\\fR");
    print_between("\n", option->help, "\n");
}

void write_man_page(void)
{
    printf(".TH VOROFLIP 1 \"\" \"voroflip %s\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\n"
           "voroflip \\- find where and when neighbours swap in foams and emulsions\n"
           ".SH SYNOPSIS\n",
           vf_version());
    EACH_COMMAND (command) {
        printf("\\fBvoroflip %s\\fR ", command->name);
        print_between("", command->usage, "\n.br\n");
    }
    puts("\\fBvoroflip\\fR [COMMAND] \\fB\\-\\-help\\fR\n.br\n\\fBvoroflip \\-\\-version\\fR\n"
         ".SH DESCRIPTION\n"
         "voroflip reads a series of density fields or of points, in 2D or 3D, finds the droplets, "
         "links each to its Voronoi neighbours, follows them, and reports every change.\n"
         "It runs alone or under \\fBmpirun\\fR(1).\n"
         "Results go to standard output, and progress and messages to standard error.\n"
         ".SH COMMANDS");
    EACH_COMMAND (command) {
        printf(".SS %s\n", command->name);
        print_between("", command->summary, ".\n");
        if (command->details)
            print_paragraphs(command->details);
        EACH_OPTION (option, command)
            print_option(option);
    }
    puts(
        ".SH ENVIRONMENT\n"
        ".TP\n.B OMP_NUM_THREADS\nCPU threads on each rank, unless \\fB\\-\\-threads\\fR is given\n"
        ".TP\n.B OMP_WAIT_POLICY\n\\fBactive\\fR keeps idle threads spinning\n"
        ".SH EXIT STATUS\n"
        ".TP\n.B 0\nsuccess\n.TP\n.B 2\nbad usage or bad input\n.TP\n.B 1\nany other failure\n"
        ".SH SEE ALSO\n"
        "The manual, in \\fIshare/doc/voroflip\\fR of the installation.\n"
        "Begin with \\fIdocs/tutorial.md\\fR.");
}
