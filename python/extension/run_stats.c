/* A statistic of a run, as columns. */
#include "run.h"

#include "cli/commands.h"
#include "cli/stats_options.h"
#include "io/host.h"
#include "io/try.h"

enum { FIRST_ROWS = 1 << 10 };

typedef struct {
    const py_run *run;
    int count;
    vf_stats_column columns[VF_STATS_COLUMNS];
    int64_t rows, capacity;
    vf_stats_value *values[VF_STATS_COLUMNS];
} collector;

static vf_status begin(void *state, const vf_stats_column *columns, int count)
{
    collector *self = state;
    self->count = count;
    memcpy(self->columns, columns, (size_t)count * sizeof *columns);
    return VF_OK;
}

static vf_status grow(collector *self)
{
    self->capacity = self->capacity ? 2 * self->capacity : FIRST_ROWS;
    for (int i = 0; i < self->count; i++) {
        vf_stats_value *more = reallocarray(self->values[i], (size_t)self->capacity, sizeof *more);
        if (!more)
            return vf_out_of_memory();
        self->values[i] = more;
    }
    return VF_OK;
}

static vf_status add_row(void *state, const vf_stats_value *values)
{
    collector *self = state;
    if (self->rows == self->capacity)
        TRY(grow(self));
    for (int i = 0; i < self->count; i++)
        self->values[i][self->rows] = values[i];
    self->rows++;
    return VF_OK;
}

static void pass_on_note(void *state, const char *text)
{
    const vf_host *host = vf_current_host();
    host->say(host->state, text);
}

/* The words are those of the command `stats`, with no name of a run. */
static vf_status compute(const vf_host *host, const char **words, int count, void *state)
{
    collector *self = state;
    cli_arguments arguments;
    const vf_statistic *statistic = NULL;
    vf_stats_request request = vf_stats_defaults();
    TRY(py_require_open(self->run));
    TRY(cli_parse(&cli_stats_command, count, (char **)words, &arguments));
    TRY(vf_stats_find(arguments.operand_count > 0 ? arguments.operands[0] : "", &statistic));
    TRY(cli_stats_request(&arguments, statistic, &request));
    const vf_stats_sink sink = {
        .state = self, .begin = begin, .row = add_row, .note = pass_on_note};
    vf_set_host(host);
    const vf_status status = vf_stats_compute(&self->run->file->run, statistic, &request, &sink);
    vf_set_host(NULL);
    return status;
}

static PyObject *list_words(const vf_stats_value *values, int64_t rows)
{
    PyObject *words = PyList_New(rows);
    for (int64_t row = 0; words && row < rows; row++) {
        PyObject *word = PyUnicode_InternFromString(values[row].word);
        words = py_keep_if(word && PyList_SetItem(words, row, word) == 0, words);
    }
    return words;
}

static PyObject *column_of(const collector *self, int i)
{
    const vf_stats_column *column = &self->columns[i];
    const vf_type type = column->type == VF_STATS_WHOLE ? VF_INT64 : VF_FLOAT64;
    PyObject *values = column->type == VF_STATS_WORD
                           ? list_words(self->values[i], self->rows)
                           : py_copy(type, self->rows, 0, self->values[i]);
    return values ? Py_BuildValue("NN", values, py_text(column->unit)) : NULL;
}

PyObject *py_run_stats(py_run *self, PyObject *arguments)
{
    PyObject *words = NULL, *say = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O", &PyTuple_Type, &words, &say))
        return NULL;
    collector found = {.run = self};
    PyObject *columns =
        py_run_hosted(compute, &found, words, NULL, say, NULL) ? PyDict_New() : NULL;
    for (int i = 0; i < found.count; i++) {
        if (columns)
            columns =
                py_keep_if(py_put(columns, found.columns[i].name, column_of(&found, i)), columns);
        free(found.values[i]);
    }
    return columns;
}
