/* voroflip: finds droplets, their Voronoi neighbours and every swap of neighbours.
 *
 * Zero means "default" in every config struct. Vectors are ordered x, y, z, and z is ignored in
 * 2D. A call marked collective is made by every rank and returns the same status on each. */
#ifndef VOROFLIP_H
#define VOROFLIP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

typedef enum {
    VF_OK = 0,
    VF_ERROR_INPUT,    /* bad arguments or data */
    VF_ERROR_MEMORY,   /* too little host or device memory */
    VF_ERROR_DEVICE,   /* no GPU, or CUDA failed */
    VF_ERROR_EXCHANGE, /* the ranks cannot reach each other */
    VF_ERROR_IO        /* a file could not be written or read */
} vf_status;

/** The message of this thread's latest failure. */
const char *vf_error_message(void);

/** Sets that message and returns `status`. The old message may be one of the arguments. */
vf_status vf_fail(vf_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

const char *vf_version(void);

/* ---- Arrays ---- */

typedef enum {
    VF_FLOAT32 = 0,
    VF_FLOAT64,
    VF_FLOAT16,
    VF_INT8,
    VF_UINT8,
    VF_INT16,
    VF_UINT16,
    VF_INT32,
    VF_UINT32,
    VF_INT64,
    VF_UINT64
} vf_type;

/** Bytes in one value, or 0 if `type` is none of the above. */
size_t vf_type_size(vf_type type);

typedef enum { VF_MEMORY_HOST = 0, VF_MEMORY_GPU } vf_memory;

/* ---- Ranks ---- */

/** Bytes [offsets[r], offsets[r + 1]) of each buffer go to, or come from, rank r. */
typedef struct {
    const void *send;
    const int64_t *send_offsets;
    void *receive;
    const int64_t *receive_offsets;
    vf_memory memory;
    void *stream; /* orders the transfer of GPU memory */
    /** Optional work that needs neither buffer. An exchange may call it, with `argument` and on the
     *  caller's thread, between starting its messages and waiting for them. It need not. */
    void (*meanwhile)(void *argument);
    void *argument;
} vf_swap;

/** How ranks talk. voroflip_mpi.h makes one from a communicator. Every call is collective and
 *  has finished when it returns. */
typedef struct {
    int rank, size;
    int node_rank, node_size; /* among the ranks of this machine */
    void *state;
    /** Collects `bytes` host bytes from each rank, in rank order, on all ranks. */
    vf_status (*gather)(void *state, const void *mine, size_t bytes, void *all);
    /** Sends send[r] to rank r, and stores what rank r sent in receive[r]. */
    vf_status (*transpose)(void *state, const int64_t *send, int64_t *receive);
    vf_status (*swap)(void *state, const vf_swap *swap);
    /** Names this rank's GPU, or -1. Sets `direct`, alike on all ranks, if swap takes GPU memory.
     */
    vf_status (*use_gpu)(void *state, int gpu, bool *direct);
} vf_exchange;

/** The exchange of a process that runs alone. */
const vf_exchange *vf_exchange_alone(void);

/** Gives every rank the status and message of the first rank that failed. Collective. */
vf_status vf_agree(const vf_exchange *exchange, vf_status status);

/* ---- Context: a device and a group of ranks ---- */

typedef enum { VF_DEVICE_AUTO = 0, VF_DEVICE_CPU, VF_DEVICE_GPU } vf_device_kind;

typedef struct {
    vf_device_kind device;       /* auto takes GPUs if every rank has one */
    bool keep_current_gpu;       /* use the caller's CUDA device, not that of the node-local rank */
    void *stream;                /* the cudaStream_t that writes GPU input; NULL is the default */
    int threads;                 /* default: OMP_NUM_THREADS, or this rank's share of the cores */
    size_t memory_limit;         /* most bytes of device memory to take */
    const vf_exchange *exchange; /* borrowed for the life of the context; NULL runs alone */
} vf_context_config;

typedef struct {
    vf_device_kind device; /* CPU or GPU */
    const char *device_name;
    const char *transport; /* "none", "MPI" or "NCCL" */
    int rank, ranks, threads;
    size_t peak_bytes; /* most device memory held at once, on this rank */
} vf_context_info;

typedef struct vf_context vf_context;

/** `config` may be NULL. One thread at a time may use a context and its objects. Collective. */
vf_status vf_context_create(const vf_context_config *config, vf_context **context);
/** Destroy the context's objects first. */
void vf_context_destroy(vf_context *context);
vf_context_info vf_context_describe(const vf_context *context);

/* ---- Tracker ---- */

typedef enum {
    VF_NEIGHBOURS_DELAUNAY = 0, /* Voronoi cells share a face */
    VF_NEIGHBOURS_DIGITAL,      /* sites coloured by their nearest centre meet; 2D fields */
    VF_NEIGHBOURS_LAGUERRE,     /* cells weighted by radius share a face */
    VF_NEIGHBOURS_CONTACT,      /* surfaces face each other across at most `gap`; fields */
    VF_NEIGHBOUR_RULES
} vf_neighbours;

typedef enum {
    VF_MATCH_FLOW = 0, /* by the neighbours' moves and the sizes */
    VF_MATCH_NEAREST   /* each is the other's only nearest centre */
} vf_matching;

typedef struct {
    int dim;          /* 2 or 3 */
    int64_t size[3];  /* sites along each axis of the whole field; all zero for point input */
    bool periodic[3]; /* fields only, like all that follows down to slab_count */
    bool walls[3];    /* real walls; a droplet at any other end is marked `cut` */
    double spacing[3];
    double threshold;       /* a droplet site has value > threshold */
    bool below;             /* ... or value < threshold */
    bool face_connectivity; /* 4 or 6 neighbours, not 8 or 26 */
    int64_t min_size, max_size;
    bool own_slab; /* the caller splits the slowest axis among the ranks, in rank order */
    int64_t slab_first, slab_count;
    double max_move;    /* droplets farther apart are never matched; in units of spacing[0] */
    bool measure_cells; /* add the `volume` column to droplets and `area` to links */
    bool time_stages;   /* fill vf_frame.stage_ms, at a small cost */
    vf_neighbours neighbours;
    vf_matching matching;
    double gap;      /* of VF_NEIGHBOURS_CONTACT, in units of spacing[0] */
    bool labelled;   /* fields: each positive value is one droplet; there is no threshold */
    double separate; /* fields: parts droplets at necks up to this radius, in units of spacing[0] */
} vf_tracker_config;

/** Whole rows of a field, x fastest, in native byte order. Row (y, z) has number z * size[1] + y.
 *  The memory is borrowed until the call returns. */
typedef struct {
    const void *data;
    vf_type type;
    vf_memory memory;
    int64_t row_stride; /* values from one row to the next; default size[0] */
    int64_t first_row;  /* in the whole field; unused if `rows` is 0 */
    int64_t rows;       /* default: all of this rank's slab */
} vf_field;

typedef enum { VF_AXIS_OPEN = 0, VF_AXIS_WALLED, VF_AXIS_PERIODIC } vf_axis;

/** The space of a frame of points. The cell vectors are (Lx, 0, 0), (xy, Ly, 0) and (xz, yz, Lz),
 *  with L = high - low. A tilt needs both of its axes periodic. */
typedef struct {
    vf_axis axis[3];
    double low[3], high[3];
    double xy, xz, yz;
} vf_box;

/** This rank's share of a frame of points. Ranks may hold any points; their shares, in rank
 *  order, make the rows of the frame. */
typedef struct {
    const double *coordinates; /* count * dim values, point by point */
    const int64_t *ids;        /* with has_ids, one for each point */
    bool has_ids;              /* alike in every frame and on every rank */
    int64_t count;
    vf_memory memory;
    vf_box box;
    const double *radii; /* for VF_NEIGHBOURS_LAGUERRE, one for each point */
} vf_points;

typedef enum {
    VF_STAGE_FLAG = 0,
    VF_STAGE_LABEL,
    VF_STAGE_MEASURE,
    VF_STAGE_LINK,
    VF_STAGE_MATCH,
    VF_STAGE_DIFF,
    VF_STAGE_EVENTS,
    VF_STAGES
} vf_stage;

typedef enum {
    VF_EVENT_T1 = 0,
    VF_EVENT_COMPLEX,
    VF_EVENT_BOUNDARY,
    VF_EVENT_HALF,
    VF_EVENT_FLIP23,
    VF_EVENT_FLIP32,
    VF_EVENT_BIRTH,
    VF_EVENT_DEATH,
    VF_EVENT_UNMATCHED,
    VF_EVENT_MERGE,
    VF_EVENT_SPLIT,
    VF_EVENT_KINDS
} vf_event_kind;

typedef enum { VF_LOST = 0, VF_GAINED } vf_change_kind;

/** Bits of the `touches` column. In open space an end stands for the hull on that side. */
enum {
    VF_TOUCH_LEFT = 1,
    VF_TOUCH_RIGHT = 2,
    VF_TOUCH_DOWN = 4,
    VF_TOUCH_UP = 8,
    VF_TOUCH_BACK = 16,
    VF_TOUCH_FRONT = 32,
    VF_TOUCH_OBSTACLE = 64
};

const char *vf_stage_name(vf_stage stage);
const char *vf_event_name(vf_event_kind kind);
const char *vf_neighbours_name(vf_neighbours rule);

/** The counts of one frame, over all ranks. */
typedef struct {
    int64_t frame; /* from 0 */
    int64_t droplets, links, lost, gained, percolating;
    int64_t events, events_of_kind[VF_EVENT_KINDS];
    int64_t nans;               /* sites that held NaN */
    int64_t coincident;         /* droplets without a cell, since an earlier one has their centre */
    int64_t coincident_pair[2]; /* the index that kept the cell, and the first that lost it */
    double stage_ms[VF_STAGES]; /* on this rank */
    int64_t tracks;             /* numbered so far, unless ids are the tracks */
} vf_frame;

typedef struct vf_tracker vf_tracker;

/** Collective. */
vf_status vf_tracker_create(vf_context *context, const vf_tracker_config *config,
                            vf_tracker **tracker);
void vf_tracker_destroy(vf_tracker *tracker);

/** This rank's part of the slowest axis: y in 2D, z in 3D. It may be empty. */
void vf_tracker_slab(const vf_tracker *tracker, int64_t *first, int64_t *count);

/** The part of `length` layers that a rank gets unless it sets own_slab. */
void vf_even_slab(int64_t length, int rank, int ranks, int64_t *first, int64_t *count);

/** Gives rows of the mask, in order, before the first frame. Positive values are fluid and all
 *  others solid. Not collective; a failure is also returned on all ranks by the next frame. */
vf_status vf_tracker_put_mask(vf_tracker *tracker, const vf_field *mask);

/** Gives the next rows of a frame, in order, so that a field need never be whole in memory.
 *  Not collective; a failure is also returned on all ranks by vf_tracker_step. */
vf_status vf_tracker_put(vf_tracker *tracker, const vf_field *rows);

/** Writes the rows that vf_field would number so, with no gaps, to `values` in host memory. */
typedef vf_status vf_row_reader(void *state, int64_t first_row, int64_t rows, void *values);

/** As vf_tracker_put for all remaining rows, but not for labels. The context's threads call `read`
 *  at the same time, each for as few rows as stay in its cache until it has compared them. */
vf_status vf_tracker_pull(vf_tracker *tracker, vf_type type, vf_row_reader *read, void *state);

/** Shears a field's periodic seams (Lees-Edwards) from the next frame on: the image beyond the
 *  upper end of y is offset by `xy` sites along x, and so on. Offsets are reduced to at most half a
 *  period, and must change by less than that from frame to frame. Every rank gives the same. Not
 *  collective; a failure is also returned on all ranks by the next frame. */
vf_status vf_tracker_shear(vf_tracker *tracker, double xy, double xz, double yz);

/** Finishes a frame. `field` holds its remaining rows, or is NULL if all were put. A frame that
 *  fails leaves no trace on the next. `frame` may be NULL. Collective. */
vf_status vf_tracker_step(vf_tracker *tracker, const vf_field *field, vf_frame *frame);

/** The same for a tracker of points. Collective. */
vf_status vf_tracker_step_points(vf_tracker *tracker, const vf_points *points, vf_frame *frame);

/** The space of the latest frame. */
vf_box vf_tracker_box(const vf_tracker *tracker);

/** How far an earlier run had come. */
typedef struct {
    int64_t frames, events, tracks; /* its totals */
    const int64_t *last_tracks;     /* in host memory: of this rank's droplets in its last frame */
} vf_progress;

/** Goes on from an earlier run, whose last frame must be the latest that the tracker has seen.
 *  Later frames, events and tracks are numbered as if the run had not been broken. Collective. */
vf_status vf_tracker_resume(vf_tracker *tracker, const vf_progress *progress);

/* ---- The sites of the latest frame's droplets ---- */

enum { VF_MAX_SAMPLES = 16, VF_SAMPLE_NAME_BYTES = 32 };

/** Gives the next rows of another field, as vf_tracker_put does. Not collective. */
vf_status vf_tracker_put_sample(vf_tracker *tracker, const vf_field *rows);

/** Adds that field's mean over each droplet to the latest frame's droplets, as the f64 column
 *  `name`. `field` holds its remaining rows, or is NULL if all were put. Collective. */
vf_status vf_tracker_sample(vf_tracker *tracker, const char *name, const vf_field *field);

/** Writes whole rows of this rank's slab, with no gaps: 1 + the index of each site's droplet, or 0.
 *  Not collective. */
vf_status vf_tracker_labels(vf_tracker *tracker, int64_t first_row, int64_t rows, int32_t *labels,
                            vf_memory memory);

/* ---- Tables ---- */

/** docs/run-format.md lists the columns. */
typedef enum {
    VF_TABLE_DROPLETS = 0,
    VF_TABLE_LINKS,
    VF_TABLE_CHANGES,
    VF_TABLE_EVENTS,
    VF_TABLE_LINEAGE,
    VF_TABLES
} vf_table_kind;

enum { VF_MAX_COLUMNS = 40 };

typedef struct {
    const char *name;
    vf_type type;
    const void *data;
} vf_column;

/** This rank's rows. The ranks' rows, in rank order, make the whole sorted table. */
typedef struct {
    int64_t rows;
    int column_count;
    vf_column columns[VF_MAX_COLUMNS];
} vf_table;

const char *vf_table_name(vf_table_kind kind);

/** A table of the latest frame, in host memory that the tracker holds until the next frame, or the
 *  next call for the same table. Not collective, and may fail on one rank alone. */
vf_status vf_tracker_table(vf_tracker *tracker, vf_table_kind kind, vf_table *table);

/** The values of the named column, or NULL if there is none. */
const void *vf_table_column(const vf_table *table, const char *name);

/* ---- Triangulation ---- */

/** A Delaunay triangulation, in host memory. Simplices are positively oriented, begin with their
 *  lowest point, and are sorted. */
typedef struct {
    int64_t simplex_count;
    int32_t *simplices;  /* dim + 1 rows of the input for each */
    int32_t *neighbours; /* the simplex opposite each of those, or -1 on the hull */
    int64_t merged;      /* points equal to an earlier one, which stands for them */
    int32_t *twins;      /* for each point, that earlier one or -1 */
} vf_mesh;

/** Triangulates `count` points in open space on this rank alone. Release with vf_mesh_free.
 *  The context keeps the working memory for the next call. */
vf_status vf_triangulate(vf_context *context, int dim, const double *coordinates, int64_t count,
                         vf_memory memory, vf_mesh *mesh);
void vf_mesh_free(vf_mesh *mesh);

#ifdef __cplusplus
}
#endif

#endif
