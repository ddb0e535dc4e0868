/* Builds a sound HDF5 file whose contents a fuzzer chooses. */
#include "bundle.h"

#include "io/hdf5_common.h"
#include "io/values.h"

#include <stdlib.h>
#include <string.h>

/* A dataset may be long enough for several of the chunks that are read without HDF5. */
enum { MOST_STORED = 1 << 15 };
enum { MOST_VALUES = 2048, MOST_AXES = 6, TEXT_BYTES = 80 };

static char *next_word(char **rest)
{
    static char none[] = "";
    return *rest ? strsep(rest, " ") : none;
}

static hid_t parse_type(char *word)
{
    vf_type type = VF_FLOAT64;
    if (*word == 's') {
        const hid_t text = H5Tcopy(H5T_C_S1);
        H5Tset_size(text, TEXT_BYTES);
        return text;
    }
    if (*word == 'e' && word[1]) {
        const hid_t names = H5Tenum_create(H5T_NATIVE_UINT8);
        word += 2;
        for (uint8_t code = 0; word; code++)
            H5Tenum_insert(names, strsep(&word, ","), &code);
        return names;
    }
    const bool known =
        *word && vf_type_find(*word, (size_t)(word[1] - '0'), &type) && type != VF_FLOAT16;
    const hid_t number = H5Tcopy(known ? vf_hdf5_native_type(type) : H5T_NATIVE_LDOUBLE);
    if (known && word[2] == '>')
        H5Tset_order(number, H5T_ORDER_BE);
    return number;
}

/* Returns the number of axes. HDF5 itself fails on shapes whose bytes overflow. */
static int parse_shape(const char *word, hsize_t *shape, double *count)
{
    int axes = 0;
    for (*count = 1; axes < MOST_AXES && *word >= '0' && *word <= '9'; axes++) {
        char *end = NULL;
        shape[axes] = strtoull(word, &end, 10);
        if (*count * (double)(shape[axes] | 1) > 0x1p50)
            break;
        *count *= (double)(shape[axes] ? shape[axes] : 1);
        word = end + (*end == 'x');
    }
    return axes;
}

/* Gives the values in the type in which they are written, which it returns. */
static hid_t parse_values(char *text, hid_t type, void *values)
{
    const H5T_class_t class = H5Tget_class(type);
    if (class == H5T_STRING)
        strncpy(values, text ? text : "", TEXT_BYTES - 1);
    for (int i = 0; class != H5T_STRING && text && i < MOST_VALUES; i++) {
        const char *word = next_word(&text);
        if (class == H5T_ENUM)
            ((uint8_t *)values)[i] = (uint8_t)strtol(word, NULL, 10);
        else
            ((double *)values)[i] = strtod(word, NULL);
    }
    return class == H5T_STRING || class == H5T_ENUM ? type : H5T_NATIVE_DOUBLE;
}

static hid_t chunk_layout(const char *word, int axes)
{
    hsize_t chunk[MOST_AXES];
    double count = 0;
    const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
    if (axes > 0 && parse_shape(word, chunk, &count) == axes && count <= MOST_STORED &&
        H5Pset_chunk(layout, axes, chunk) >= 0) {
        if (strchr(word, 's'))
            H5Pset_shuffle(layout);
        if (strchr(word, 'z'))
            H5Pset_deflate(layout, 1);
    }
    return layout;
}

static hid_t make_space(int axes, const hsize_t *shape, const char *chunk)
{
    hsize_t most[MOST_AXES], written[MOST_AXES];
    for (int axis = 0; axis < axes; axis++) {
        most[axis] = strchr(chunk, axis == 0 ? 'u' : 'v') ? H5S_UNLIMITED : shape[axis];
        written[axis] = axis == 0 ? shape[axis] / 2 : shape[axis];
    }
    const hid_t space = H5Screate_simple(axes, shape, most);
    if (strchr(chunk, 'h') && axes > 0)
        H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[MOST_AXES]){0}, NULL, written, NULL);
    return space;
}

static void add_object(hid_t file, hid_t links, char kind, const char *path, char *rest)
{
    const char *name = kind == 'A' ? next_word(&rest) : NULL;
    hsize_t shape[MOST_AXES];
    double count = 0;
    const hid_t type = parse_type(next_word(&rest));
    const int axes = parse_shape(next_word(&rest), shape, &count);
    const char *chunk = name ? "" : next_word(&rest);
    const hid_t space = make_space(axes, shape, chunk), layout = chunk_layout(chunk, axes);
    const size_t stored = count <= MOST_STORED ? (size_t)count : 0;
    void *values = calloc(stored + MOST_VALUES,
                          H5Tget_class(type) == H5T_STRING ? TEXT_BYTES : sizeof(double));
    const hid_t given = parse_values(rest, type, values);
    for (size_t i = MOST_VALUES; given == H5T_NATIVE_DOUBLE && i < stored; i++)
        ((double *)values)[i] = (double)(i % 101);
    hid_t made = H5I_INVALID_HID;
    if (!name)
        made = H5Dcreate2(file, path, type, space, links, layout, H5P_DEFAULT);
    else if (8 * count <= MOST_VALUES)
        made =
            H5Acreate_by_name(file, path, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    if (made >= 0 && name)
        H5Awrite(made, given, values);
    else if (made >= 0 && stored > 0)
        H5Dwrite(made, given, space, space, H5P_DEFAULT, values);
    free(values);
    for (const hid_t *id = (const hid_t[]){made, layout, space, type, 0}; *id; id++)
        vf_hdf5_release(*id);
}

void build_hdf5(const char *path, char *script)
{
    vf_hdf5_prepare();
    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    if (file < 0) /* a reader has left it open */
        abort();
    const hid_t links = H5Pcreate(H5P_LINK_CREATE);
    const hid_t ordered = H5Pcreate(H5P_GROUP_CREATE);
    H5Pset_link_creation_order(ordered, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    H5Pset_create_intermediate_group(links, 1);
    while (script) {
        char *line = strsep(&script, "\n");
        const char kind = *next_word(&line), *object = next_word(&line);
        if (kind == 'G')
            vf_hdf5_release(H5Gcreate2(file, object, links, ordered, H5P_DEFAULT));
        else if (kind == 'A' || kind == 'D')
            add_object(file, links, kind, object, line);
    }
    vf_hdf5_release(ordered);
    vf_hdf5_release(links);
    vf_hdf5_release(file);
}
