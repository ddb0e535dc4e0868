/* Writes a run frame by frame. Every call is collective. */
#ifndef VF_IO_RUN_WRITER_H
#define VF_IO_RUN_WRITER_H

#include "io/run_held.h"
#include "io/run_parts.h"

typedef struct vf_run_writer vf_run_writer;

/** `path` and `header` are borrowed. The header may still change until the first frame. When it
 *  resumes, frames are numbered on from those that are saved. A part is due `part_seconds` after
 * the last. */
vf_status vf_run_writer_open(const vf_exchange *exchange, const char *path, vf_run_mode mode,
                             double part_seconds, const vf_run_header *header,
                             vf_run_writer **writer);

/** The threads that may copy rows and remove parts; 1 at first. Not collective. */
void vf_run_writer_use_threads(vf_run_writer *writer, int threads);

/** What is known to be on disk, and where. Not collective. */
const vf_run_parts *vf_run_writer_parts(const vf_run_writer *writer);

/** The frames that are saved or held. Not collective. */
int64_t vf_run_writer_frames(const vf_run_writer *writer);

/** Adds the next frame, of which every rank has rows. */
vf_status vf_run_writer_add(vf_run_writer *writer, const vf_run_rows tables[VF_RUN_TABLES]);

/* Where ranks have different frames, each holds its own as loose rows, at most
 * VF_MOST_LOOSE_FRAMES of them. Then all place every frame, in order, and settle. */

/** Not collective. */
vf_status vf_run_writer_hold(vf_run_writer *writer, int64_t frame,
                             const vf_run_rows tables[VF_RUN_TABLES]);
/** Lasts until the next collective call. Not collective. */
vf_held_part *vf_run_writer_held(vf_run_writer *writer);
/** Drops the rows that are still loose, and writes a part if one is due. */
vf_status vf_run_writer_settle(vf_run_writer *writer);

/** Writes the held frames as a part: `now`, or else only if the last part is old enough. */
vf_status vf_run_writer_save(vf_run_writer *writer, bool now);

/** Forgets every frame that was not yet on disk when `saved` was current. */
vf_status vf_run_writer_go_back(vf_run_writer *writer, vf_run_saved saved);

/** Saves the held frames, and joins the parts if the run is `complete` and `status`, which all
 *  ranks share, is VF_OK. Frees the writer in any case. */
vf_status vf_run_writer_close(vf_run_writer *writer, bool complete, vf_status status);

#endif
