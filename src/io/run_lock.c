/* The lock that keeps a second writer from a run. */
#include "io/run_lock.h"

#include "io/output.h"
#include "io/try.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Ranks outlive a killed launcher by a second or so. */
enum { ATTEMPTS = 60, PAUSE_MICROSECONDS = 50000 };

/* The last holder may have removed the file between our opening and locking it. */
static bool take(int file, const char *path)
{
    struct stat held, named;
    /* Some network file systems have no locks, which is no reason to stop. */
    return (flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
           fstat(file, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino;
}

vf_status vf_run_lock(const char *run, const char *folder, int *lock)
{
    char path[PATH_MAX];
    *lock = -1;
    TRY(vf_format_path(path, "%s/lock", folder));
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        const bool exists = mkdir(folder, 0777) == 0 || errno == EEXIST;
        const int file = exists ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
        if (file < 0 && !(exists && errno == ENOENT))
            return vf_fail(VF_ERROR_IO, "cannot write in %s: %s", folder, strerror(errno));
        if (file >= 0 && take(file, path)) {
            *lock = file;
            return VF_OK;
        }
        if (file >= 0)
            close(file);
        usleep(PAUSE_MICROSECONDS);
    }
    return vf_fail(VF_ERROR_INPUT, "another run is writing %s", run);
}

void vf_run_unlock(const char *folder, int lock)
{
    char path[PATH_MAX];
    if (vf_format_path(path, "%s/lock", folder) == VF_OK)
        unlink(path);
    close(lock);
    rmdir(folder);
}
