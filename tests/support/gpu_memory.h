/* Puts test input into GPU memory, as a simulation would. */
#ifndef TEST_GPU_MEMORY_H
#define TEST_GPU_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* Makes the non-blocking stream on which uploads run. False if there is no GPU. */
bool gpu_start(void **stream);

/* Returns while the copy still waits on that stream, so a reader that ignores the stream sees
 * rubbish. The copy lasts until the next upload to the same slot. */
enum { GPU_SLOTS = 3 };
const void *gpu_upload(int slot, const void *data, size_t bytes);

#endif
