/* Finds the models of a PDB file and the atoms of each. */
#include "io/points/rows.h"

#include "io/points/pdb_elements.h"
#include "io/try.h"

#include <math.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

/* Places in an atom record, from 0. A residue is its chain, number and insertion code. */
enum {
    SERIAL = 6,
    SERIAL_WIDTH = 5,
    ALTERNATE = 16,
    RESIDUE = 21,
    RESIDUE_WIDTH = 6,
    COORDINATES = 30,
    COORDINATE_WIDTH = 8,
    RECORD_WIDTH = COORDINATES + 3 * COORDINATE_WIDTH
};

/* Serial numbers end at 99999, of which TER records may take the last few. */
enum { SERIALS_RUN_OUT = 99990 };

typedef struct {
    vf_rows *rows;
    double number;    /* of the open MODEL, or NaN */
    void *alternates; /* a search tree of the first record with an alternate in each residue */
} pdb_reader;

static vf_span part(vf_span line, int first, int width)
{
    return vf_trimmed((vf_span){line.begin + first, line.begin + first + width});
}

static vf_status read_atom(vf_span line, const vf_point_slot *point)
{
    for (int axis = 0; axis < point->dim; axis++) {
        const int first = COORDINATES + axis * COORDINATE_WIDTH;
        const vf_span cell = part(line, first, COORDINATE_WIDTH);
        if (!vf_parse_real(cell, '.', &point->coordinates[axis]))
            return vf_fail(VF_ERROR_INPUT, "columns %d to %d hold '%.*s', which is not a number",
                           first + 1, first + COORDINATE_WIDTH, VF_SHOWN(cell));
    }
    if (point->id)
        vf_parse_integer(part(line, SERIAL, SERIAL_WIDTH), '.', point->id);
    return point->radius ? vf_read_atom_radius(line, point->radius) : VF_OK;
}

static int by_residue(const void *a, const void *b)
{
    return memcmp((const char *)a + RESIDUE, (const char *)b + RESIDUE, RESIDUE_WIDTH);
}

static void leave_record(void *record)
{
    (void)record;
}

static void forget_alternates(pdb_reader *pdb)
{
    tdestroy(pdb->alternates, leave_record);
    pdb->alternates = NULL;
}

static vf_status add_atom(pdb_reader *pdb, const vf_cursor *cursor)
{
    const vf_span line = cursor->line;
    if (line.end - line.begin < RECORD_WIDTH)
        return vf_fail(VF_ERROR_INPUT, "the atom record is cut off before column %d", RECORD_WIDTH);
    if (line.begin[ALTERNATE] != ' ') {
        const char *const *first = tsearch(line.begin, &pdb->alternates, by_residue);
        if (!first)
            return vf_out_of_memory();
        if ((*first)[ALTERNATE] != line.begin[ALTERNATE])
            return VF_OK;
    }
    int64_t serial = 0;
    if (!vf_parse_integer(part(line, SERIAL, SERIAL_WIDTH), '.', &serial) ||
        serial >= SERIALS_RUN_OUT)
        pdb->rows->numbered = true;
    return vf_rows_add(pdb->rows, cursor, 0);
}

static vf_status end_model(pdb_reader *pdb)
{
    const double time = pdb->number;
    pdb->number = NAN;
    forget_alternates(pdb);
    if (isnan(time) && pdb->rows->run_count == pdb->rows->framed_runs)
        return VF_OK;
    return vf_rows_end_frame(pdb->rows, time, NULL);
}

static vf_status require_no_open_model(const pdb_reader *pdb)
{
    if (!isnan(pdb->number))
        return vf_fail(VF_ERROR_INPUT, "model %g is cut off: it has no ENDMDL", pdb->number);
    return VF_OK;
}

static vf_status read_record(pdb_reader *pdb, const vf_cursor *cursor)
{
    vf_span rest = cursor->line;
    if (vf_take_prefix(&rest, "ATOM") || vf_take_prefix(&rest, "HETATM"))
        return add_atom(pdb, cursor);
    /* Some programs part the frames of a trajectory with a bare END. */
    if (vf_take_prefix(&rest, "ENDMDL") || vf_spans_equal(vf_trimmed(rest), vf_span_of("END")))
        return end_model(pdb);
    if (vf_take_prefix(&rest, "MODEL")) {
        TRY(require_no_open_model(pdb));
        vf_span cell;
        int64_t number = 0;
        if (!vf_next_cell(&rest, ' ', &cell) || !vf_parse_integer(cell, '.', &number))
            number = pdb->rows->frame_count + 1;
        pdb->number = (double)number;
    }
    return VF_OK;
}

static vf_status read_records(pdb_reader *pdb, vf_cursor *cursor)
{
    while (vf_next_line(cursor))
        TRY(read_record(pdb, cursor));
    TRY(require_no_open_model(pdb));
    return end_model(pdb);
}

vf_status vf_index_pdb(vf_rows *rows, vf_point_file *file)
{
    pdb_reader pdb = {.rows = rows, .number = NAN};
    vf_cursor cursor = vf_text_start(&rows->text);
    const vf_status status = vf_at_line(&cursor, read_records(&pdb, &cursor));
    forget_alternates(&pdb);
    TRY(status);
    if (rows->run_count == 0)
        return vf_fail(VF_ERROR_INPUT, "%s has no ATOM or HETATM record", rows->text.path);
    rows->read_line = read_atom;
    file->format = "PDB";
    file->dim = 3;
    file->has_ids = true;
    (void)snprintf(file->layout, sizeof file->layout,
                   "ATOM and HETATM at their first alternate location, %s as id",
                   rows->numbered ? "place in the model" : "serial number");
    return VF_OK;
}
