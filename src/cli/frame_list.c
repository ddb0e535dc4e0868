/* A number for each frame of the input, from a table that an option names. */
#include "cli/frame_list.h"

#include "cli/messages.h"
#include "io/try.h"

#include <inttypes.h>
#include <stdlib.h>

bool cli_input_may_grow(const cli_arguments *arguments)
{
    return cli_given(arguments, "follow") || cli_given(arguments, "resume");
}

static vf_status read_anew(cli_frame_list *list, const char *path, int64_t frames)
{
    vf_number_list numbers;
    vf_status status = vf_read_number_list(path, list->names, &numbers);
    if (status == VF_OK && numbers.count < frames)
        status = vf_fail(VF_ERROR_INPUT,
                         "%s lists %" PRId64 " number%s, but the input has %" PRId64
                         " frames, and each needs one",
                         path, numbers.count, numbers.count == 1 ? "" : "s", frames);
    if (status != VF_OK) {
        free(numbers.values);
        return vf_fail(status, "--%s: %s", list->option, vf_error_message());
    }
    free(list->numbers.values);
    list->numbers = numbers;
    return VF_OK;
}

vf_status cli_frame_list_cover(cli_frame_list *list, const vf_exchange *exchange, int64_t frames)
{
    const char *path = cli_text(list->arguments, list->option);
    if (!path)
        return VF_OK;
    TRY(vf_agree(exchange, list->numbers.count < frames ? read_anew(list, path, frames) : VF_OK));
    if (list->numbers.count > frames && !cli_input_may_grow(list->arguments))
        cli_say(exchange,
                "warning: %s lists %" PRId64
                " numbers, of which the frames take the first %" PRId64,
                path, list->numbers.count, frames);
    return VF_OK;
}

void cli_frame_list_close(cli_frame_list *list)
{
    free(list->numbers.values);
}
