/* Chooses the feed that suits the input. */
#include "cli/feed.h"

#include "cli/points.h"
#include "cli/sample_requests.h"
#include "io/output.h"
#include "io/try.h"

vf_status cli_feed_open(const cli_arguments *arguments, const vf_exchange *exchange,
                        cli_feed **feed)
{
    bool points = false;
    TRY(cli_input_is_points(arguments, exchange, &points));
    return (points ? cli_points_feed_open : cli_field_feed_open)(arguments, exchange, feed);
}

static vf_status check_against_samples(const cli_arguments *arguments, const char *path)
{
    cli_sample_requests requests;
    TRY(cli_parse_samples(arguments, &requests));
    for (int index = 0; index < requests.count; index++) {
        if (!requests.items[index].pattern)
            continue;
        cli_matches matches;
        vf_status status = VF_OK; /* with --follow, there may be no such file yet */
        if (cli_match_files(requests.items[index].pattern, &matches) == VF_OK)
            status = vf_output_check(path, true, matches.list.paths, matches.list.count);
        cli_matches_close(&matches);
        TRY(status);
    }
    return VF_OK;
}

vf_status cli_check_output(const cli_arguments *arguments, const char *path, bool overwrite)
{
    for (const char *const *option = CLI_NAMES("mask", "times", "shear-offsets"); *option;
         option++) {
        const char *input = cli_text(arguments, *option);
        if (input)
            TRY(vf_output_check(path, true, &input, 1));
    }
    TRY(check_against_samples(arguments, path));
    return vf_output_check(path, overwrite, arguments->operands, arguments->operand_count);
}
