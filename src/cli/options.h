/* Commands and their options. One table per command yields both its parser and its --help. */
#ifndef VF_CLI_OPTIONS_H
#define VF_CLI_OPTIONS_H

#include "voroflip.h"

enum { CLI_MAX_OPTIONS = 80, CLI_MAX_REPEATS = 16, CLI_ANY_NUMBER = -1 };

typedef struct {
    const char *name;  /* without the dashes; NULL ends a table */
    const char *value; /* what --help calls the value; NULL for a flag */
    const char *help;
    char letter;         /* a short form, or 0 */
    const char *heading; /* starts a section of --help */
    bool repeatable;     /* each use counts, not only the last */
} cli_option;

/* Options that mean the same in every command that has them. */
#define CLI_OPTION_OVERWRITE                                                                       \
    {                                                                                              \
        .name = "overwrite", .help = "replace the output if it exists"                             \
    }
#define CLI_OPTION_DEVICE                                                                          \
    {                                                                                              \
        .name = "device", .value = "auto|cpu|gpu", .help = "where to compute (default auto)"       \
    }
#define CLI_OPTION_THREADS                                                                         \
    {                                                                                              \
        .name = "threads", .value = "N",                                                           \
        .help = "CPU threads on each rank (default: its share of the cores)"                       \
    }
#define CLI_OPTION_MEMORY_LIMIT                                                                    \
    {                                                                                              \
        .name = "memory-limit", .value = "BYTES",                                                  \
        .help = "most device memory that a rank may take, as in 512M or 8G"                        \
    }

typedef struct cli_command cli_command;

typedef struct {
    const cli_command *command;
    const char *values[CLI_MAX_OPTIONS]; /* in the table's order; NULL if not given */
    struct {
        int option;
        const char *text;
    } repeats[CLI_MAX_REPEATS]; /* the uses of repeatable options */
    int repeat_count;
    const char **operands;
    int operand_count;
    bool help;
} cli_arguments;

struct cli_command {
    const char *name;
    const char *usage;   /* what follows the name, as in "INPUT... -o RUN.h5" */
    const char *summary; /* one line */
    const char *details; /* more lines for --help, or NULL */
    const cli_option *options;
    int min_operands, max_operands;
    /* If set, every rank calls `run`, and a rank may fail alone only after its last collective
     * call. Otherwise rank 0 runs alone. main() prints the failure once and picks the exit code. */
    bool collective;
    vf_status (*run)(const cli_arguments *arguments, const vf_exchange *exchange);
};

/** Parses the words that follow "voroflip", so argv[0] is the command's name. */
vf_status cli_parse(const cli_command *command, int argc, char **argv, cli_arguments *arguments);
void cli_print_help(const cli_command *command);

/** The option's row in the command's table, or NULL if it has none. */
const cli_option *cli_find_option(const cli_arguments *arguments, const char *name);

/** The option's text, "" for a flag, or NULL if it was not given. */
const char *cli_text(const cli_arguments *arguments, const char *name);
/** The text of a repeatable option's use number `turn`, from 0, or NULL after the last. */
const char *cli_repeated_text(const cli_arguments *arguments, const char *name, int turn);
bool cli_given(const cli_arguments *arguments, const char *name);
/** The option's text, or a failure if the option was not given. */
vf_status cli_required(const cli_arguments *arguments, const char *name, const char **text);

#define CLI_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/** The first of the options that was given, or NULL. `names` ends with NULL. */
const char *cli_first_given(const cli_arguments *arguments, const char *const *names);
/** Fails if the option was given along with one of the others. */
vf_status cli_exclude(const cli_arguments *arguments, const char *name, const char *const *others);

/* These leave `value` alone if the option was not given, so set the default first. */

vf_status cli_integer(const cli_arguments *arguments, const char *name, int64_t least, int64_t most,
                      int64_t *value);
/** Any finite number. */
vf_status cli_real(const cli_arguments *arguments, const char *name, double *value);
vf_status cli_positive(const cli_arguments *arguments, const char *name, double *value);
/** Up to `capacity` finite numbers with `separator` between them, as in 1,2 or 64x64. */
vf_status cli_reals(const cli_arguments *arguments, const char *name, char separator, int capacity,
                    double *values, int *count);
/** The position of the given word among those of the option's `value`, such as "full|face". */
vf_status cli_choice(const cli_arguments *arguments, const char *name, int *value);
/** "none", or letters from xyz. */
vf_status cli_axes(const cli_arguments *arguments, const char *name, bool value[3]);

/** The chosen axes as --periodic takes them. */
const char *cli_axes_text(const bool chosen[3]);

/** A config from whichever of --device, --threads and --memory-limit were given. */
vf_status cli_context_config(const cli_arguments *arguments, const vf_exchange *exchange,
                             vf_context_config *config);

#endif
