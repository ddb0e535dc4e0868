/* What `around` averages: a number or a vector for each droplet, stored or worked out from moves.
 */
#ifndef VF_STATS_QUANTITY_H
#define VF_STATS_QUANTITY_H

#include "stats/moves.h"
#include "stats/strain.h"

typedef enum { VFS_STORED = 0, VFS_D2MIN, VFS_NONAFFINE, VFS_MOVE } vfs_quantity_source;
typedef enum { VFS_NUMBER = 0, VFS_ALONG, VFS_ACROSS } vfs_component;

/** It starts as {0}. */
typedef struct {
    vfs_quantity_source source;
    vfs_component component;
    const char *unit;
    int column_count;
    char columns[3][VF_RUN_NAME_BYTES + 1]; /* a name that is too long stays so */
    /* Of Now's droplets, and NaN where there is none. A number comes first. For VFS_MOVE it is the
     * place in Past, since a move depends on the image from which it is seen. */
    double (*values)[3];
    vfs_moves moves;
    vfs_strains strains;
} vfs_quantity;

/** Finds what the request's column stands for, or fails with the names that would work. */
vf_status vfs_settle_quantity(const vf_stats_job *job, vfs_quantity *quantity);

/** Sets the values. It may read Past, so call it before reading any other column of droplets. */
vf_status vfs_read_quantity(vfs_cursor *cursor, vfs_quantity *quantity);

#endif
