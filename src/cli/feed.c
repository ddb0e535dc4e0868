/* Chooses the feed that suits the input. */
#include "cli/feed.h"

#include "cli/method.h"
#include "cli/points.h"
#include "io/output.h"
#include "io/try.h"

vf_status cli_feed_open(const cli_arguments *arguments, const vf_exchange *exchange,
                        cli_feed **feed)
{
    bool points = false;
    double dt = 1;
    TRY(cli_positive(arguments, "dt", &dt));
    TRY(cli_input_is_points(arguments, exchange, &points));
    TRY((points ? cli_points_feed_open : cli_field_feed_open)(arguments, exchange, feed));
    (*feed)->dt = dt;
    return VF_OK;
}

vf_status cli_check_output(const cli_arguments *arguments, const char *path, bool overwrite)
{
    const char *mask = cli_text(arguments, "mask");
    if (mask)
        TRY(vf_output_check(path, true, &mask, 1));
    return vf_output_check(path, overwrite, arguments->operands, arguments->operand_count);
}

void cli_describe_feed(const cli_feed *feed, const vf_tracker_config *config, vf_run_header *header)
{
    if (feed->dt == 0)
        return;
    vf_run_set_real(header, "dt", feed->dt);
    cli_describe_method(config, header);
}

vf_status cli_finish_nothing(cli_feed *feed, vf_status status)
{
    (void)feed;
    return status;
}
