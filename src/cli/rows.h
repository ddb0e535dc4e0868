/* Prints rows of text in order, while several threads put them together. */
#ifndef VF_CLI_ROWS_H
#define VF_CLI_ROWS_H

#include "voroflip.h"

/** Writes a row with its line end, and returns where it ends. Any thread may call it. */
typedef char *cli_put_row(char *text, const void *table, int64_t row);

/** A row takes at most `row_bytes`, which is at most 64 KiB. Fails if standard output does. */
vf_status cli_print_rows(cli_put_row *put, const void *table, int64_t rows, int64_t row_bytes);

#endif
