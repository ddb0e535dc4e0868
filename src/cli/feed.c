/* Chooses the feed that suits the input. */
#include "cli/feed.h"

#include "cli/points.h"
#include "io/output.h"
#include "io/try.h"

vf_status cli_feed_open(const cli_arguments *arguments, const vf_exchange *exchange,
                        cli_feed **feed)
{
    bool points = false;
    TRY(cli_input_is_points(arguments, exchange, &points));
    return (points ? cli_points_feed_open : cli_field_feed_open)(arguments, exchange, feed);
}

vf_status cli_check_output(const cli_arguments *arguments, const char *path, bool overwrite)
{
    for (const char *const *option = CLI_NAMES("mask", "times"); *option; option++) {
        const char *input = cli_text(arguments, *option);
        if (input)
            TRY(vf_output_check(path, true, &input, 1));
    }
    return vf_output_check(path, overwrite, arguments->operands, arguments->operand_count);
}
