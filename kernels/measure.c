/* Sums the moments of clusters, and turns those that are droplets into centres and shapes. */
#include "centres.h"
#include "launch.h"

/* Sums over the runs of a strand, within its word and from its first row. */
typedef struct {
    uint32_t n, twice_x, y, twelve_xx_and_n, twice_xy, yy, rows;
    uint64_t covered;
} strand_sums;

VF_INLINE void add_run(strand_sums *s, const vf_run *run)
{
    const uint32_t length = (uint32_t)(run->end - run->start + 1);
    const uint32_t ends = (uint32_t)(run->start + run->end), y = length * s->rows;
    s->n += length;
    s->twice_x += length * ends;
    s->y += y;
    s->twelve_xx_and_n += length * (3 * ends * ends + length * length);
    s->twice_xy += y * ends;
    s->yy += y * s->rows++;
    s->covered |= run->bits;
}

VF_INLINE strand_sums sum_runs(const vf_sites *sites, vf_run run)
{
    strand_sums sums = {0, 0, 0, 0, 0, 0, 0, 0};
    for (;;) {
        uint64_t ahead[VF_ROWS_AHEAD];
        VF_UNROLL
        for (uint32_t row = 0; row < VF_ROWS_AHEAD; row++)
            ahead[row] = vf_flags_below(sites, &run, row + 1);
        VF_UNROLL
        for (int row = 0; row < VF_ROWS_AHEAD; row++) {
            add_run(&sums, &run);
            if (!vf_step_down(sites, &run, ahead[row]))
                return sums;
        }
    }
}

/* Walks down a strand. Returns its marks. */
VF_INLINE uint32_t sum_strand(const vf_label_args *a, uint32_t strand, vf_moments *moments)
{
    vf_run run;
    memset(moments, 0, sizeof *moments);
    if (!vf_first_run(&a->sites, strand, &run))
        return 0;
    int64_t from[3];
    vf_site_at(&a->sites, run.word, 0, from);
    const strand_sums sums = sum_runs(&a->sites, run);
    moments->term[VF_N] = sums.n;
    moments->term[VF_X] = sums.twice_x / 2;
    moments->term[VF_Y] = sums.y;
    moments->term[VF_XX] = (sums.twelve_xx_and_n - sums.n) / 12;
    moments->term[VF_XY] = sums.twice_xy / 2;
    moments->term[VF_YY] = sums.yy;
    vf_move_moments(moments, a->sites.lattice.dim, from);

    const int64_t low[3] = {from[0] + vf_lowest_bit(sums.covered), from[1], from[2]};
    const int64_t high[3] = {from[0] + vf_highest_bit(sums.covered), from[1] + sums.rows - 1,
                             from[2]};
    bool cut = false;
    VF_UNROLL
    for (int k = 0; k < 3; k++)
        cut |= a->cuts[k] && (low[k] == 0 || high[k] == a->sites.tiling.size[k] - 1);
    return cut ? VF_CUT : 0;
}

VF_INLINE bool has_short_sums(const vf_label_args *a, int dim)
{
    return a->sites.lattice.dim == dim && a->sums.terms == vf_term_count(dim) && !a->sums.high;
}

#define BY_CASE(call)                                                                              \
    VF_CASE(has_short_sums(a, 2) && !a->sites.lattice.starts, call)                                \
    VF_CASE(has_short_sums(a, 2) && a->sites.lattice.starts, call)                                 \
    VF_CASE(has_short_sums(a, 3) && !a->sites.lattice.starts, call)                                \
    VF_CASE(has_short_sums(a, 3) && a->sites.lattice.starts, call)                                 \
    call

/* The thread that has a cluster's root stores its sums, and adds its later strands of that cluster
 * with no atomic. The others are listed, so that warps are full when their turn comes. */
VF_INLINE void sum_own_strand(const vf_label_args *a, uint32_t strand, uint32_t first)
{
    const uint32_t before = a->cluster_at_root[strand];
    vf_moments moments;
    if (a->parents[strand] == strand) {
        a->marks[before] = sum_strand(a, strand, &moments);
        a->seams.node_of[before] = VF_NONE;
        vf_store_sums(&a->sums, before, &moments);
        return;
    }
    const uint32_t root = first < strand ? vf_find(a->parents, strand) : 0;
    const bool own = first < strand && root >= first;
    a->other_strands[strand - before] = own ? VF_NONE : strand;
    if (!own)
        return;
    const uint32_t cluster = a->cluster_at_root[root];
    a->marks[cluster] |= sum_strand(a, strand, &moments);
    const vf_moments earlier = vf_load_sums(&a->sums, cluster);
    vf_add_moments(&moments, &earlier);
    vf_store_sums(&a->sums, cluster, &moments);
}

VF_INLINE void sum_own_strands(const vf_label_args *a, int64_t strand, int64_t first)
{
    BY_CASE(sum_own_strand(a, (uint32_t)strand, (uint32_t)first)); /* NOLINT(*-branch-clone) */
}
VF_KERNEL_IN_LOTS(sum_own_strands, sum_own_strands, vf_label_args, VF_HEAVY)

VF_INLINE void sum_other_strand(const vf_label_args *a, uint32_t strand)
{
    vf_moments moments;
    const uint32_t marks = sum_strand(a, strand, &moments), cluster = vf_cluster_of(a, strand);
    vf_add_sums(&a->sums, cluster, &moments);
    if (marks)
        vf_atomic_or(&a->marks[cluster], marks);
}

VF_INLINE void sum_other_strands(const vf_label_args *a, int64_t index)
{
    if (index >= a->counts->tally[VF_STRANDS] - a->counts->tally[VF_CLUSTERS])
        return;
    const uint32_t strand = a->other_strands[index];
    if (strand == VF_NONE)
        return;
    BY_CASE(sum_other_strand(a, strand)); /* NOLINT(*-branch-clone) */
}
VF_KERNEL(sum_other_strands, vf_label_args, VF_HEAVY)

VF_INLINE void choose_droplets(const vf_label_args *a, int64_t cluster)
{
    vf_moments moments;
    const uint32_t marks = vf_whole_cluster(a, (uint32_t)cluster, &moments);
    const int64_t size = (int64_t)moments.term[VF_N];
    const uint32_t refused = marks & (VF_ABSORBED | (a->keeps_percolating ? 0 : VF_PERCOLATES));
    if (refused == VF_PERCOLATES)
        vf_atomic_add64(&a->counts->percolating, 1);
    a->droplet_of[cluster] = !refused && size >= a->min_size && size <= a->max_size;
}
VF_KERNEL(choose_droplets, vf_label_args, VF_LIGHT)

VF_INLINE double to_double(vf_int128 value)
{
    if (value == (int64_t)value)
        return (double)(int64_t)value;
    return (double)(int64_t)(value >> 64) * 0x1p64 + (double)(uint64_t)value;
}

/* `m` is taken about the site below the centre. */
VF_INLINE void store_shape(const vf_moments *m, int dim, double *shape)
{
    const double n = (double)(int64_t)m->term[VF_N];
    VF_EACH_AXIS (k, dim)
        VF_EACH_AXIS (j, k + 1) {
            const double offset = (double)(int64_t)m->term[vf_first_moment(j)] *
                                  (double)(int64_t)m->term[vf_first_moment(k)];
            *shape++ = (to_double(m->term[vf_second_moment(j, k)]) - offset / n) / n;
        }
}

VF_INLINE void measure_droplet(const vf_label_args *a, int64_t cluster)
{
    const int dim = a->sites.lattice.dim;
    const size_t droplet = a->droplet_of[cluster];
    const bool kept = droplet != a->droplet_of[cluster + 1];
    const vf_image own = {a->seams.node_of[cluster], {0, 0, 0}};
    if (!kept && own.node == VF_NONE)
        return;
    vf_moments m;
    const uint32_t marks = vf_whole_cluster(a, (uint32_t)cluster, &m);
    double centre[3] = {0, 0, 0};
    int32_t shift[3];
    vf_find_centre(&a->sites, &m, centre, shift);
    if (own.node != VF_NONE) {
        const vf_image root = vf_find_shifted(&a->seams.forest, own);
        VF_EACH_AXIS (k, 3)
            shift[k] = VF_MAX(-VF_MAX_SHIFT, VF_MIN(root.shift[k] - shift[k], VF_MAX_SHIFT));
        a->seams.shifts[own.node] = vf_pack_shift(shift);
    }
    if (!kept)
        return;
    a->bodies.cut[droplet] = marks & VF_CUT;
    a->bodies.size[droplet] = (int64_t)m.term[VF_N];
    vf_store_point(a->centres, dim, droplet, centre);
    store_shape(&m, dim, a->bodies.shape + droplet * (size_t)(dim * (dim + 1) / 2));
}

VF_INLINE void measure_droplets(const vf_label_args *a, int64_t cluster)
{
    VF_CASE(has_short_sums(a, 2), measure_droplet(a, cluster))
    measure_droplet(a, cluster);
}
VF_KERNEL(measure_droplets, vf_label_args, VF_HEAVY)
