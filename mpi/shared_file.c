/* Writes through MPI-IO, which keeps ranks' pieces of one block apart on a network file system. */
#include "shared_file.h"

#include <errno.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

struct vf_shared_file {
    MPI_File handle;
    const char *path;
};

/* MPI's own message seldom names the cause. */
static vf_status cannot_write(const char *path, int error)
{
    char text[MPI_MAX_ERROR_STRING] = "only a part was written";
    const int cause = errno;
    const bool known = cause == ENOSPC || cause == EDQUOT || cause == EFBIG || cause == EIO;
    if (error != MPI_SUCCESS)
        MPI_Error_string(error, text, &(int){0});
    return vf_fail(VF_ERROR_IO, "cannot write %s: %s", path, known ? strerror(cause) : text);
}

vf_status vf_shared_file_open(const vf_exchange *world, const char *path, vf_shared_file **file)
{
    vf_shared_file opened = {.path = path};
    errno = 0;
    const int error =
        MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_WRONLY, MPI_INFO_NULL, &opened.handle);
    vf_shared_file *made = error ? NULL : malloc(sizeof opened);
    const vf_status status = vf_agree(world, made    ? VF_OK
                                             : error ? cannot_write(path, error)
                                                     : vf_fail(VF_ERROR_MEMORY, "out of memory"));
    if (made && status == VF_OK)
        *made = opened;
    else
        free(made);
    *file = status == VF_OK ? made : NULL;
    return status;
}

/* Independent, since Open MPI's MPI_File_write_all reports success after a write has failed. */
vf_status vf_shared_file_write(vf_shared_file *file, const void *bytes, size_t count,
                               int64_t offset)
{
    enum { MOST_BYTES = 1 << 30 };
    for (size_t done = 0; done < count; done += MOST_BYTES) {
        const int piece = count - done < MOST_BYTES ? (int)(count - done) : MOST_BYTES;
        MPI_Status outcome;
        int written = 0;
        errno = 0;
        const int error = MPI_File_write_at(file->handle, offset + (int64_t)done,
                                            (const char *)bytes + done, piece, MPI_BYTE, &outcome);
        if (error || MPI_Get_count(&outcome, MPI_BYTE, &written) || written != piece)
            return cannot_write(file->path, error);
    }
    return VF_OK;
}

vf_status vf_shared_file_close(vf_shared_file *file)
{
    errno = 0;
    const int error = MPI_File_close(&file->handle);
    const vf_status status = error ? cannot_write(file->path, error) : VF_OK;
    free(file);
    return status;
}
