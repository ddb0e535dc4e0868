/* The order of files that hold frames, and the times in their names. */
#ifndef VF_IO_FILE_NAMES_H
#define VF_IO_FILE_NAMES_H

#include <stdbool.h>

/** Sorts so that numbers compare by value: f2 comes before f10. */
void vf_sort_naturally(const char **paths, int count);

/** Finds the last number that tells the sorted paths apart, or the last in a lone file's name.
 *  False unless each has one and they rise. */
bool vf_numbers_in_names(const char *const *paths, int count, double *numbers);

#endif
