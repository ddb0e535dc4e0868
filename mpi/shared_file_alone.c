/* Without MPI there is one rank, which shares no file. */
#include "shared_file.h"

static vf_status refuse(void)
{
    return vf_fail(VF_ERROR_INPUT, "several ranks need a voroflip built with MPI");
}

vf_status vf_shared_file_open(const vf_exchange *world, const char *path, vf_shared_file **file)
{
    (void)world;
    (void)path;
    *file = NULL;
    return refuse();
}

vf_status vf_shared_file_write(vf_shared_file *file, const void *bytes, size_t count,
                               int64_t offset)
{
    (void)file;
    (void)bytes;
    (void)count;
    (void)offset;
    return refuse();
}

vf_status vf_shared_file_close(vf_shared_file *file)
{
    (void)file;
    return refuse();
}
