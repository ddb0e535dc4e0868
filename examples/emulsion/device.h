/* What the solver needs of a device. On a GPU, work is queued on a stream of the solver's own. */
#ifndef EMULSION_DEVICE_H
#define EMULSION_DEVICE_H

#include "model.h"

#include <voroflip.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    vf_memory memory;
    void *stream; /* for the library: it is done when the work before `publish` is */
    void *(*allocate)(size_t bytes);
    void (*release)(void *data);
    void (*copy)(void *to, const void *from, size_t bytes); /* waits for the queue */
    void (*update)(const lattice *l, phase which, int first_row, int rows);
    void (*publish)(void);
    void (*wait)(void);
} device;

device cpu_device(void);

/** Returns false if there is no GPU. */
bool open_gpu(int node_rank, device *gpu);

/** Ends all ranks, with a message. */
__attribute__((noreturn)) void stop(const char *message);

#ifdef __cplusplus
}
#endif

#endif
