/* Names and sizes of the public enums. */
#include "voroflip.h"

#define LOOK_UP(table, index, otherwise)                                                           \
    ((size_t)(index) < sizeof(table) / sizeof *(table) ? (table)[index] : (otherwise))

const char *vf_version(void)
{
    return VF_VERSION;
}

size_t vf_type_size(vf_type type)
{
    static const size_t sizes[] = {
        [VF_FLOAT32] = 4, [VF_FLOAT64] = 8, [VF_FLOAT16] = 2, [VF_INT8] = 1,
        [VF_UINT8] = 1,   [VF_INT16] = 2,   [VF_UINT16] = 2,  [VF_INT32] = 4,
        [VF_UINT32] = 4,  [VF_INT64] = 8,   [VF_UINT64] = 8};
    return LOOK_UP(sizes, type, 0);
}

const char *vf_stage_name(vf_stage stage)
{
    static const char *const names[VF_STAGES] = {"flag",  "label", "measure", "link",
                                                 "match", "diff",  "events"};
    return LOOK_UP(names, stage, "unknown");
}

const char *vf_event_name(vf_event_kind kind)
{
    static const char *const names[VF_EVENT_KINDS] = {"t1",        "complex", "boundary", "half",
                                                      "flip23",    "flip32",  "birth",    "death",
                                                      "unmatched", "merge",   "split"};
    return LOOK_UP(names, kind, "unknown");
}

const char *vf_neighbours_name(vf_neighbours rule)
{
    static const char *const names[VF_NEIGHBOUR_RULES] = {"delaunay", "digital", "laguerre",
                                                          "contact"};
    return LOOK_UP(names, rule, "unknown");
}

const char *vf_table_name(vf_table_kind kind)
{
    static const char *const names[VF_TABLES] = {"droplets", "links", "changes", "events",
                                                 "lineage"};
    return LOOK_UP(names, kind, "unknown");
}
