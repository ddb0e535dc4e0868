/* The order of files that hold frames, and the times in their names. */
#ifndef VF_IO_FILE_NAMES_H
#define VF_IO_FILE_NAMES_H

#include <stdbool.h>

/** Like strcmp, but numbers compare by value: f2 comes before f10. */
int vf_natural_order(const char *first, const char *second);
void vf_sort_naturally(const char **paths, int count);

/** The number in a path that `skip` others follow, or NaN. The 5 of ".h5" is no number. */
double vf_number_in_name(const char *path, int skip);

/** The `skip` of the last number in which two paths differ; 0 for one and the same path. */
int vf_last_differing_number(const char *first, const char *last);

/** Whether the first numbers that differ fall if read as decimals, as from t0.5 to t0.25. */
bool vf_decimals_fall(const char *first, const char *second);

#endif
