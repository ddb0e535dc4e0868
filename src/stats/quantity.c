/* Finds a quantity by its name, and reads it frame by frame. */
#include "stats/quantity.h"

#include <stdio.h>
#include <string.h>

static bool is_stored(const vf_stats_job *job, const char *column)
{
    return vf_run_find_column(job->run, VFS_DROPLETS, column) >= 0;
}

static bool find_vector(const vf_stats_job *job, const char *name, vfs_quantity *self)
{
    const char *end = strrchr(name, '_');
    if (!end || (strcmp(end, "_along") != 0 && strcmp(end, "_across") != 0))
        return false;
    const int stem = (int)(end - name) + 1;
    bool stored = true;
    self->component = strcmp(end, "_along") == 0 ? VFS_ALONG : VFS_ACROSS;
    self->column_count = job->dim;
    for (int k = 0; k < job->dim; k++) {
        (void)snprintf(self->columns[k], sizeof self->columns[k], "%.*s%c", stem, name, 'x' + k);
        stored &= is_stored(job, self->columns[k]);
    }
    self->source = stored                                         ? VFS_STORED
                   : strcmp(self->columns[0], "move_x") == 0      ? VFS_MOVE
                   : strcmp(self->columns[0], "nonaffine_x") == 0 ? VFS_NONAFFINE
                                                                  : VFS_STORED;
    self->unit = stored ? "" : "L";
    return stored || self->source != VFS_STORED;
}

vf_status vfs_settle_quantity(const vf_stats_job *job, vfs_quantity *quantity)
{
    const char *name = job->request.column;
    if (name && is_stored(job, name)) {
        (void)snprintf(quantity->columns[0], sizeof quantity->columns[0], "%s", name);
        quantity->column_count = 1;
        quantity->unit = vfs_stored_unit(job, name);
    } else if (name && strcmp(name, "d2min") == 0) {
        quantity->source = VFS_D2MIN;
        quantity->unit = "L^2";
    } else if (!name || !find_vector(job, name, quantity)) {
        return vfs_refuse_column(job, VFS_DROPLETS, name,
                                 "; around also takes d2min, and V_along or V_across, where V is "
                                 "move, nonaffine or a sampled vector");
    }
    return VF_OK;
}

static vf_status read_stored(vfs_cursor *cursor, vfs_quantity *self)
{
    const uint8_t *cut = vfs_values(cursor, VFS_DROPLETS, "cut", VF_UINT8);
    for (int k = 0; k < self->column_count; k++) {
        const double *values = vfs_values(cursor, VFS_DROPLETS, self->columns[k], VF_FLOAT64);
        TRY(cursor->job->status);
        for (int64_t row = 0; row < cursor->now.rows[VFS_DROPLETS]; row++)
            self->values[row][k] = cut[row] ? NAN : values[row];
    }
    return VF_OK;
}

static vf_status sum_strains(const vfs_cursor *cursor, vfs_quantity *self)
{
    TRY(vfs_start_strains(cursor->job, &cursor->past, &self->strains));
    for (int64_t row = 0; row < self->moves.count; row++)
        if (self->moves.before[row] >= 0) {
            vfs_droplet_move *droplet = &self->strains.moves[self->moves.before[row]];
            double from[3];
            droplet->followed = true;
            vfs_move_of(&self->moves, row, from, droplet->move);
        }
    return vfs_sum_strains(&self->strains, &cursor->now.box);
}

vf_status vfs_read_quantity(vfs_cursor *cursor, vfs_quantity *quantity)
{
    TRY(VFS_ROOM(cursor->job, quantity->values, cursor->now.rows[VFS_DROPLETS]));
    if (quantity->source == VFS_STORED)
        return read_stored(cursor, quantity);
    TRY(vfs_read_moves(cursor, &quantity->moves));
    if (quantity->source != VFS_MOVE && cursor->has_past)
        TRY(sum_strains(cursor, quantity));
    for (int64_t row = 0; row < quantity->moves.count; row++) {
        const int32_t before = quantity->moves.before[row];
        double *value = quantity->values[row], unused[3];
        if (before < 0)
            value[0] = NAN;
        else if (quantity->source == VFS_MOVE)
            vfs_move_of(&quantity->moves, row, value, unused);
        else if (quantity->source == VFS_NONAFFINE)
            (void)vfs_fit_strain(&quantity->strains, before, value);
        else
            value[0] = vfs_fit_strain(&quantity->strains, before, unused);
    }
    return VF_OK;
}
