/* Runs a command for a program that holds the tool's code. */
#include "cli/commands.h"
#include "io/host.h"
#include "io/try.h"

#include <stdlib.h>
#include <string.h>

static vf_status parse_and_run(char **words, int count)
{
    const cli_command *command = cli_find_command(words[0]);
    if (!command)
        return vf_fail(VF_ERROR_INPUT, "there is no command '%s'", words[0]);
    cli_arguments arguments;
    TRY(cli_parse(command, count, words, &arguments));
    if (arguments.help)
        return vf_fail(VF_ERROR_INPUT, "only the tool has --help");
    return command->run(&arguments, vf_exchange_alone());
}

vf_status vf_command_run(const vf_host *host, const char *const *words, int count)
{
    static const vf_host silent = {0};
    if (!words || count < 1)
        return vf_fail(VF_ERROR_INPUT, "no command given");
    if (vf_current_host())
        return vf_fail(VF_ERROR_INPUT, "another command is running in this process");
    char **own = calloc((size_t)count + 1, sizeof *own); /* parsing changes their order */
    if (!own)
        return vf_out_of_memory();
    memcpy(own, words, (size_t)count * sizeof *own);
    vf_set_host(host ? host : &silent);
    const vf_status status = parse_and_run(own, count);
    vf_set_host(NULL);
    free(own);
    return status;
}
