/* The group of a tool that was built without MPI: one process. */
#include "world.h"

vf_status vf_world_start(const vf_exchange **exchange)
{
    *exchange = vf_exchange_alone();
    /* Each rank would do the whole job, and write the same file. */
    if (!vf_world_is_first())
        return vf_fail(VF_ERROR_INPUT,
                       "this voroflip was built without MPI, but was started as rank %s; run it "
                       "as one process, or build it with -DVOROFLIP_MPI=ON",
                       vf_launcher_rank());
    return VF_OK;
}

void vf_world_finish(void)
{
}
