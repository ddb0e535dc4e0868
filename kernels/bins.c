/* Sorts points into bins. */
#include "launch.h"
#include "search.h"

enum { CROWD = 48 };

VF_INLINE uint32_t bin_of(const vf_search *search, const double at[3])
{
    const vf_bins *bins = &search->bins;
    const int z = search->space.dim == 3 ? vf_bin_along(bins, 2, at[2]) : 0;
    return vf_bin_row(bins, search->space.dim, vf_bin_along(bins, 1, at[1]), z) +
           (uint32_t)vf_bin_along(bins, 0, at[0]);
}

VF_INLINE void count_bins(const vf_search_args *a, int64_t slot)
{
    double at[3];
    vf_load_point(a->search.points, a->search.space.dim, (size_t)slot, at);
    const uint32_t place = vf_atomic_add(&a->search.bins.starts[bin_of(&a->search, at)], 1);
    a->places[slot] = place;
    if (place == CROWD)
        vf_claim(a->counts, VF_CROWDED_BINS, 1);
}
VF_KERNEL(count_bins, vf_search_args, VF_LIGHT)

VF_INLINE void fill_bins(const vf_search_args *a, int64_t slot)
{
    const vf_bins *bins = &a->search.bins;
    uint32_t place = a->places[slot];
    if (a->window.begin == 0) {
        double at[3];
        vf_load_point(a->search.points, a->search.space.dim, (size_t)slot, at);
        place += bins->starts[bin_of(&a->search, at)];
        if (a->window.end < VF_NONE)
            a->places[slot] = place;
    }
    if (place >= a->window.begin && place < a->window.end)
        bins->cloud.slots[place] = (uint32_t)slot;
}
VF_KERNEL(fill_bins, vf_search_args, VF_LIGHT)

/* Scattered reads cost a third of what scattered writes do. */
VF_INLINE void copy_into_bins(const vf_search_args *a, int64_t place)
{
    const vf_cloud *cloud = &a->search.bins.cloud;
    double at[3];
    vf_load_point(a->search.points, a->search.space.dim, cloud->slots[place], at);
    vf_store_point(cloud->at, a->search.space.dim, (size_t)place, at);
}
VF_KERNEL(copy_into_bins, vf_search_args, VF_LIGHT)
