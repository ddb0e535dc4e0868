/* The options that say how an array is read from its file. */
#ifndef VF_CLI_FORMAT_OPTIONS_H
#define VF_CLI_FORMAT_OPTIONS_H

#include "cli/options.h"
#include "io/source.h"

/* clang-format off */
#define CLI_FORMAT_OPTIONS \
    {.name = "dataset", .value = "NAME", \
     .help = "the array to read, if a file holds several; in HDF5, step_*/rho makes frames"}, \
    {.name = "channel", .value = "C", \
     .help = "which value of a colour or vector: from 0, or x|y|z, or r|g|b"}, \
    {.name = "raw", .value = "LAYOUT", \
     .help = "read binary with no header, as in 64x64x32,float32,x-fastest"}, \
    {.name = "text", .value = "matrix|rows", \
     .help = "read text as a field: a matrix, or rows of i j [k] value"}

#define CLI_MASK_FORMAT_OPTIONS \
    {.name = "mask-dataset", .value = "NAME", .help = "as --dataset, for the mask"}, \
    {.name = "mask-channel", .value = "C", .help = "as --channel, for the mask"}, \
    {.name = "mask-raw", .value = "LAYOUT", .help = "as --raw, for the mask"}, \
    {.name = "mask-text", .value = "matrix|rows", .help = "as --text, for the mask"}
/* clang-format on */

typedef enum { CLI_FOR_FIELD, CLI_FOR_MASK } cli_array_role;

/** Fills in the options, with one thread, from whichever of the above were given. */
vf_status cli_format_options(const cli_arguments *arguments, cli_array_role role,
                             vf_source_options *options);

/** Reads a channel as --channel takes it. False if the text is none. */
bool cli_parse_channel(const char *text, int *channel);

#endif
