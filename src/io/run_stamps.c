/* Tells whether files may have changed, without reading them. */
#include "io/run_stamps.h"

#include "io/host.h"

#include <sys/stat.h>
#include <time.h>
#include <zlib.h>

static uint32_t digest_of(const int64_t *numbers, size_t bytes)
{
    return (uint32_t)crc32(0, (const Bytef *)numbers, (uInt)bytes);
}

/* A program can set back the time of modification, but not that of the change of status. */
vf_file_stamp vf_stamp_file(const char *path)
{
    if (vf_lent_array(path)) { /* nothing shows that memory is untouched, so it never is */
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        return (vf_file_stamp){digest_of((int64_t[]){now.tv_sec, now.tv_nsec}, sizeof(int64_t[2])),
                               0};
    }
    struct stat about;
    if (stat(path, &about) != 0)
        return (vf_file_stamp){0};
    const int64_t facts[] = {(int64_t)about.st_ino, about.st_size,        about.st_mtim.tv_sec,
                             about.st_mtim.tv_nsec, about.st_ctim.tv_sec, about.st_ctim.tv_nsec};
    return (vf_file_stamp){digest_of(facts, sizeof facts), about.st_size};
}

vf_file_stamp vf_stamp_both(vf_file_stamp first, vf_file_stamp second)
{
    const int64_t facts[] = {first.digest, second.digest};
    return (vf_file_stamp){digest_of(facts, sizeof facts), first.bytes + second.bytes};
}

void vf_stamps_add(vf_input_stamps *stamps, vf_file_stamp file, int64_t frame)
{
    const int64_t facts[] = {stamps->earlier, stamps->last, frame};
    *stamps = (vf_input_stamps){digest_of(facts, sizeof facts), file.digest, file.bytes};
}
