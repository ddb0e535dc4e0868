/* Tells whether a file that another program writes is complete. */
#include "cli/watch_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

bool cli_examine_file(const char *path, cli_file_state *state)
{
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return false;
    *state = (cli_file_state){about.st_size, about.st_mtim.tv_sec % INT32_MAX * 1000000000 +
                                                 about.st_mtim.tv_nsec};
    return true;
}

/* These refuse a lease whenever their server has not granted one. */
static bool leases_tell_nothing(int file)
{
    static const uint32_t cifs = 0xff534d42, smb2 = 0xfe534d42;
    struct statfs system;
    return fstatfs(file, &system) != 0 || system.f_type == NFS_SUPER_MAGIC ||
           (uint32_t)system.f_type == cifs || (uint32_t)system.f_type == smb2;
}

/* Linux grants a lease for reading only on a file that nobody can write to. Closing ends it. */
bool cli_is_being_written(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    /* A writer that came during the lease would send SIGIO, which kills. This one is ignored. */
    (void)fcntl(file, F_SETSIG, SIGURG);
    const bool refused =
        !leases_tell_nothing(file) && fcntl(file, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    close(file);
    return refused;
}

bool cli_has_holes(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const off_t hole = lseek(file, 0, SEEK_HOLE), end = lseek(file, 0, SEEK_END);
    close(file);
    return hole >= 0 && hole < end;
}
