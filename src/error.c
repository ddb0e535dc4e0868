/* Error messages, and how ranks come to share one. */
#include "voroflip.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_BYTES = 2048 };

static _Thread_local char message[MESSAGE_BYTES];

const char *vf_error_message(void)
{
    return message;
}

vf_status vf_fail(vf_status status, const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
    return status;
}

/* Passes the message of rank `source` round in pieces, so that nothing need be allocated. */
static vf_status share_message(const vf_exchange *exchange, int source, uint64_t *pieces)
{
    for (size_t at = 0; at < MESSAGE_BYTES; at += sizeof *pieces) {
        const vf_status status =
            exchange->gather(exchange->state, message + at, sizeof *pieces, pieces);
        if (status != VF_OK)
            return status;
        memcpy(message + at, &pieces[source], sizeof *pieces);
        if (memchr(message + at, 0, sizeof *pieces))
            break;
    }
    return VF_OK;
}

vf_status vf_agree(const vf_exchange *exchange, vf_status status)
{
    if (!exchange || exchange->size == 1)
        return status;
    uint64_t all[exchange->size];
    const uint64_t mine = status;
    vf_status sent = exchange->gather(exchange->state, &mine, sizeof mine, all);
    for (int rank = 0; sent == VF_OK && rank < exchange->size; rank++)
        if (all[rank] != VF_OK) {
            status = (vf_status)all[rank];
            sent = share_message(exchange, rank, all);
            return sent == VF_OK ? status : sent;
        }
    return sent;
}
