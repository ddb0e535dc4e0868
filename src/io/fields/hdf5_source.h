/* The parts of the HDF5 reader. */
#ifndef VF_IO_FIELDS_HDF5_SOURCE_H
#define VF_IO_FIELDS_HDF5_SOURCE_H

#include "io/fields/formats.h"
#include "io/hdf5_common.h"

/** The source's state wherever HDF5 takes part in reading. */
typedef struct {
    hid_t file, dataset, creation;
    hid_t memory_type; /* the stored type if that is plain, so that HDF5 converts nothing */
    bool plain, swap;
    hsize_t chunk_shape[VF_MAX_AXES];
    struct vf_chunk_cache *chunks;
    hsize_t found_corner[VF_MAX_AXES]; /* of the large chunk that was looked up last */
    haddr_t found_address;             /* 0 before the first */
} vf_hdf5_dataset;

/** Makes the source read one dataset of an open file, of which it takes a reference. */
vf_status vf_hdf5_open_dataset(vf_source *source, hid_t file, const char *name, bool with_time);
bool vf_hdf5_is_numeric(hid_t type);

/** Finds the first chunk that a row crosses, counted in chunks along each axis, and the row's
 *  number `inside` it. Returns how many rows from this one on cross the same chunks. */
int64_t vf_hdf5_place_in_chunks(const vf_source *source, int64_t row, hsize_t *chunk,
                                int64_t *inside);

/** Sets the source's `dim` and its times, where the file gives them. */
vf_status vf_hdf5_find_time(vf_source *source, const vf_hdf5_dataset *input);

/** The time of a dataset that is one frame. False if the file gives none. */
bool vf_hdf5_time_of(hid_t file, const char *name, double *time);

/** The `read` that leaves everything to HDF5. */
vf_status vf_hdf5_read_any_layout(vf_source *source, int64_t first_row, int64_t rows, void *values);

/** Whether plain chunks of whole rows are worth looking up, and the `read` that does so. */
bool vf_hdf5_has_large_chunks(const vf_source *source);
vf_status vf_hdf5_read_large_chunks(vf_source *source, int64_t first_row, int64_t rows,
                                    void *values);

/** The `read` of other chunked datasets. */
vf_status vf_hdf5_read_chunked(vf_source *source, int64_t first_row, int64_t rows, void *values);
void vf_chunk_cache_destroy(struct vf_chunk_cache *cache);

#endif
