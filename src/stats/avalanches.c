/* `avalanches`: events that are close in space and time. */
#include "stats/grid.h"
#include "stats/groups.h"

static const double usual_spacings = 2;

static vf_status put_avalanche(vf_stats_job *job, const vfs_group *group)
{
    vfs_out_group(job, group);
    vfs_out_whole(job, group->lost + group->gained);
    return vfs_end_row(job);
}

/* Joins each change of the window to the new ones near it. */
static vf_status join_near(const vfs_counted *counted, const vfs_queue *window, vfs_grid *grid,
                           vfs_groups *groups)
{
    const int64_t first_new = window->end - counted->count;
    TRY(vfs_grid_reset(grid, &counted->cursor.now.box, counted->count));
    for (int64_t i = 0; i < counted->count; i++)
        vfs_grid_add(grid, counted->list[i].at);
    for (int64_t member = window->first; member < window->end; member++) {
        TRY(vfs_grid_search(grid, vfs_change_at(window, member)->at));
        for (int64_t i = 0; i < grid->found_count; i++)
            vfs_join(groups, member, first_new + grid->found[i].point);
    }
    return VF_OK;
}

vf_status vf_stats_avalanches(vf_stats_job *job)
{
    vfs_counted counted;
    vfs_queue window = VFS_NO_CHANGES;
    vfs_grid grid;
    TRY(vfs_start_counting(job, &counted));
    TRY(vfs_settle("window", &job->request.window, 1, 0, INT32_MAX));
    TRY(vfs_start_grid(job, usual_spacings, &grid));
    vfs_groups groups = vfs_start_groups(job, put_avalanche);
    TRY(vfs_begin_rows(job, (vfs_heading[]){{"size", "C", VF_STATS_WHOLE}, {0}}));
    while (vfs_count_next_step(&counted)) {
        vfs_forget_before(&window, counted.cursor.now.frame - job->request.window);
        TRY(vfs_close_before(&groups, window.first));
        for (int64_t i = 0; i < counted.count; i++) {
            TRY(vfs_queue_add(job, &window, &counted.list[i]));
            TRY(vfs_add_member(&groups, &counted.list[i]));
        }
        if (counted.count > 0)
            TRY(join_near(&counted, &window, &grid, &groups));
    }
    TRY(job->status);
    return vfs_close_before(&groups, window.end);
}
