/* Sums the moments of clusters, and turns those that are droplets into centres and shapes. */
#include "label.h"
#include "launch.h"

/* Six times the sum of the squares below k. */
VF_INLINE uint32_t six_squares_below(uint32_t k)
{
    return (k - 1) * k * (2 * k - 1);
}

/* Walks down a strand. Returns its marks. The halo belongs to the next rank and adds nothing. */
VF_INLINE uint32_t sum_strand(const vf_label_args *a, uint32_t strand, vf_moments *moments)
{
    const vf_lattice *lattice = &a->lattice;
    const vf_word head = vf_word_at(lattice, (uint32_t)(a->heads[strand] >> 6));
    const uint32_t last_row = VF_MIN(a->own_rows - 1, head.y | (VF_STRAND_ROWS - 1));
    memset(moments, 0, sizeof *moments);
    if (head.y >= a->own_rows || head.z >= a->own_planes)
        return 0;

    const uint64_t *word = lattice->flags + head.index;
    uint64_t bits = *word, covered = 0;
    uint32_t n = 0, twice_x = 0, y = 0, six_xx = 0, twice_xy = 0, yy = 0, row = 0;
    for (int bit = (int)(a->heads[strand] & 63);; row++) {
        const int start = vf_run_start(bits, bit), end = vf_run_end(bits, bit);
        const uint64_t run = vf_bits_between(start, end);
        const uint32_t length = (uint32_t)(end - start + 1), sum = length * (uint32_t)(start + end);
        n += length;
        twice_x += sum;
        y += length * row;
        six_xx += six_squares_below((uint32_t)end + 1) - six_squares_below((uint32_t)start);
        twice_xy += sum * row;
        yy += length * row * row;
        covered |= run;
        if (head.y + row == last_row)
            break;
        word += lattice->row_words;
        const uint64_t passage = vf_passages(bits, *word) & run;
        if (!passage)
            break;
        bits = *word;
        bit = vf_lowest_bit(passage);
    }

    moments->term[VF_N] = n;
    moments->term[VF_X] = twice_x / 2;
    moments->term[VF_Y] = y;
    moments->term[VF_XX] = six_xx / 6;
    moments->term[VF_XY] = twice_xy / 2;
    moments->term[VF_YY] = yy;
    const int64_t from[3] = {64LL * head.x, a->origin[1] + head.y, a->origin[2] + head.z};
    vf_move_moments(moments, lattice->dim, from);

    const int64_t low[3] = {from[0] + vf_lowest_bit(covered), from[1], from[2]};
    const int64_t high[3] = {from[0] + vf_highest_bit(covered), from[1] + row, from[2]};
    bool cut = false;
    VF_UNROLL
    for (int k = 0; k < 3; k++)
        cut |= a->cuts[k] && (low[k] == 0 || high[k] == a->size[k] - 1);
    return cut ? VF_CUT : 0;
}

/* Roots go first and store, which spares most small droplets any atomic. */
VF_INLINE void sum_root_strands(const vf_label_args *a, int64_t strand)
{
    if (a->parents[strand] != strand)
        return;
    const uint32_t cluster = a->cluster_at_root[strand];
    vf_moments moments;
    a->marks[cluster] = sum_strand(a, (uint32_t)strand, &moments);
    a->seams.node_of[cluster] = VF_NONE;
    vf_store_sums(&a->sums, cluster, &moments);
}
VF_KERNEL(sum_root_strands, vf_label_args, VF_HEAVY)

VF_INLINE void sum_other_strands(const vf_label_args *a, int64_t strand)
{
    if (a->parents[strand] == strand)
        return;
    vf_moments moments;
    const uint32_t marks = sum_strand(a, (uint32_t)strand, &moments);
    const uint32_t cluster = vf_cluster_of(a, (uint32_t)strand);
    vf_add_sums(&a->sums, cluster, &moments);
    if (marks)
        vf_atomic_or(&a->marks[cluster], marks);
}
VF_KERNEL(sum_other_strands, vf_label_args, VF_HEAVY)

/* The moments and marks of a cluster together with all that seams join to it. */
VF_INLINE uint32_t whole_cluster(const vf_label_args *a, uint32_t cluster, vf_moments *moments)
{
    const vf_image own = {a->seams.node_of[cluster], {0, 0, 0}};
    if (own.node == VF_NONE) {
        *moments = vf_load_sums(&a->sums, cluster);
        return a->marks[cluster];
    }
    const uint32_t root = vf_find_shifted(&a->seams.forest, own).node;
    *moments = vf_load_sums(&a->seams.sums, root);
    return ~a->seams.first[root] == cluster ? a->seams.marks[root] : (uint32_t)VF_ABSORBED;
}

VF_INLINE void choose_droplets(const vf_label_args *a, int64_t cluster)
{
    vf_moments moments;
    const uint32_t marks = whole_cluster(a, (uint32_t)cluster, &moments);
    const int64_t size = (int64_t)moments.term[VF_N];
    const uint32_t refused = marks & (VF_ABSORBED | VF_PERCOLATES);
    if (refused == VF_PERCOLATES)
        vf_atomic_add64(&a->counts->percolating, 1);
    a->droplet_of[cluster] = !refused && size >= a->min_size && size <= a->max_size;
}
VF_KERNEL(choose_droplets, vf_label_args, VF_LIGHT)

/* Rounds down, for a positive n. */
VF_INLINE int64_t whole_part(vf_int128 sum, int64_t n)
{
    if (sum >= 0 && sum <= INT64_MAX)
        return (int64_t)sum / n;
    return (int64_t)((sum < 0 ? sum - (n - 1) : sum) / n);
}

/* whole + rest / n, rounded once. */
VF_INLINE double rounded_once(int64_t whole, int64_t rest, int64_t n)
{
    if ((vf_int128)whole * n + rest < (vf_int128)1 << 53)
        return (double)(whole * n + rest) / (double)n;
    /* Keeps 62 bits, the last of which tells whether anything was left over. */
    const int places = 61 - vf_highest_bit((uint64_t)whole);
    const vf_int128 scaled = (vf_int128)rest << places;
    return ldexp((double)(whole << places | (int64_t)(scaled / n) | (scaled % n != 0)), -places);
}

VF_INLINE double to_double(vf_int128 value)
{
    if (value == (int64_t)value)
        return (double)(int64_t)value;
    return (double)(int64_t)(value >> 64) * 0x1p64 + (double)(uint64_t)value;
}

VF_INLINE void measure_droplets(const vf_label_args *a, int64_t cluster)
{
    const size_t droplet = a->droplet_of[cluster], dim = (size_t)a->lattice.dim;
    if (droplet == a->droplet_of[cluster + 1])
        return;
    vf_moments m;
    a->bodies.cut[droplet] = whole_cluster(a, (uint32_t)cluster, &m) & VF_CUT;
    const int64_t n = (int64_t)m.term[VF_N];
    a->bodies.size[droplet] = n;

    /* About the site below the centre, the sums are small and alike in every periodic frame. */
    int64_t back[3] = {0, 0, 0};
    VF_UNROLL
    for (int k = 0; k < 3; k++)
        if (k < a->lattice.dim)
            back[k] = -whole_part(m.term[vf_first_moment(k)], n);
    vf_move_moments(&m, a->lattice.dim, back);

    double *shape = a->bodies.shape + droplet * (dim * (dim + 1) / 2);
    VF_UNROLL
    for (int k = 0; k < 3; k++) {
        if (k == a->lattice.dim)
            break;
        const int64_t rest = (int64_t)m.term[vf_first_moment(k)], size = a->size[k];
        int64_t whole = -back[k];
        if (whole < 0 || whole >= size)
            whole = (whole % size + size) % size;
        const double centre = rounded_once(whole, rest, n);
        a->centres[droplet * dim + k] = centre < (double)size ? centre : 0;
        VF_UNROLL
        for (int j = 0; j <= k; j++) {
            const double offset = (double)(int64_t)m.term[vf_first_moment(j)] * (double)rest;
            *shape++ = (to_double(m.term[vf_second_moment(j, k)]) - offset / (double)n) / (double)n;
        }
    }
}
VF_KERNEL(measure_droplets, vf_label_args, VF_HEAVY)
