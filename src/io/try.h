/* Early return on failure, for the I/O layer and the tool. */
#ifndef VF_IO_TRY_H
#define VF_IO_TRY_H

#include "voroflip.h"

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const vf_status tried = (call);                                                            \
        if (tried != VF_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/** The failure to return when an allocation gives NULL. */
static inline vf_status vf_out_of_memory(void)
{
    (void)vf_fail(VF_ERROR_MEMORY, "out of host memory");
    return VF_ERROR_MEMORY;
}

#endif
