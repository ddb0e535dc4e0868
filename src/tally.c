/* Sizes that only the device knows. */
#include "tally.h"

static uint32_t room_for(vf_tally which, uint32_t count)
{
    uint64_t room = count + count / 16ULL + 256;
    if (which >= VF_SEAM_EDGES)
        room = count + count / 2ULL + 256;
    if (which >= VF_HARD_STARS && count == 0)
        room = 0;
    return (uint32_t)VF_MIN(room, INT32_MAX);
}

uint32_t vf_read_count(vf_device *device, const uint32_t *count)
{
    uint32_t value = 0;
    vf_download(device, &value, count, sizeof value);
    if (value <= INT32_MAX)
        return value;
    VF_DEVICE_FAIL(device, VF_ERROR_INPUT,
                   "one rank's share of the frame has over 2^31 links or pieces of droplets; use "
                   "more ranks");
    return 0;
}

uint32_t vf_read_end(vf_device *device, const uint32_t *offsets, int64_t count)
{
    return offsets ? vf_read_count(device, offsets + count) : 0;
}

uint32_t vf_scan_total(vf_device *device, uint32_t *values, vf_range range)
{
    vf_scan(device, values, range, NULL);
    return vf_read_end(device, values, range.bound);
}

vf_range vf_settle(vf_tallies *tallies, vf_tally which)
{
    vf_device *device = tallies->device;
    const uint32_t *count = &tallies->counts->tally[which];
    uint32_t *room = &tallies->room[which];
    if (!device->recording) {
        const uint32_t value = vf_read_count(device, count);
        *room = VF_MAX(*room, room_for(which, value));
        return vf_up_to(value);
    }
    vf_guards *guards = &device->guards;
    if (vf_running(device) && guards->pending == VF_MAX_GUARDS) {
        VF_DEVICE_FAIL(device, VF_ERROR_DEVICE, "too many counts were left unchecked");
    } else if (vf_running(device)) {
        guards->count[guards->pending] = count;
        guards->room[guards->pending++] = *room;
    }
    return (vf_range){*room, count};
}

vf_range vf_scan_into(vf_tallies *tallies, uint32_t *values, vf_range range, vf_tally which)
{
    vf_scan(tallies->device, values, range, &tallies->counts->tally[which]);
    return vf_settle(tallies, which);
}

void vf_clear_tally(vf_tallies *tallies, vf_tally which)
{
    vf_fill(tallies->device, &tallies->counts->tally[which], 0, sizeof(uint32_t));
}

bool vf_outgrew(vf_tallies *tallies, vf_tally which)
{
    const uint32_t room = tallies->room[which];
    if (vf_settle(tallies, which).bound <= room)
        return false;
    vf_clear_tally(tallies, which);
    return true;
}

bool vf_rooms_suffice(const vf_tallies *tallies, const vf_counts *counts)
{
    for (int which = 0; which < VF_TALLIES; which++)
        if (counts->tally[which] > tallies->room[which])
            return false;
    return true;
}

bool vf_rooms_are_wasteful(const vf_tallies *tallies, const vf_counts *counts)
{
    for (vf_tally which = 0; which < VF_TALLIES; which++) {
        const uint64_t needed = room_for(which, counts->tally[which]);
        const uint64_t allowed = which < VF_SEAM_EDGES ? 2 * needed : 16 * needed;
        if (which != VF_SPILLED && tallies->room[which] > allowed)
            return true;
    }
    return false;
}
