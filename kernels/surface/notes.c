/* Turns each note into its face, in place. */
#define VF_REGISTERS 32
#include "notes.h"

#include "launch.h"

VF_INLINE void finish_mesh_faces(const vf_surface_args *a, int64_t face)
{
    const vf_face_note note = *vf_note_of(a, (uint32_t)face);
    vf_gather_warp();
    vf_write_face(a, note, (uint32_t)face);
}
VF_KERNEL(finish_mesh_faces, vf_surface_args, VF_LIGHT)
#undef VF_REGISTERS
#define VF_REGISTERS 48
VF_KERNEL_AS(finish_mesh_faces2, finish_mesh_faces, vf_surface_args, VF_LIGHT)
