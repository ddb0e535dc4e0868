/* The attributes of an element, as expat lists them. A missing one has the text `otherwise`. */
#ifndef VF_IO_FIELDS_XML_ATTRIBUTES_H
#define VF_IO_FIELDS_XML_ATTRIBUTES_H

#include "voroflip.h"

const char *vf_xml_attribute(const char **attributes, const char *name, const char *otherwise);

/** The first `count` numbers, which must be finite. */
vf_status vf_xml_reals(const char **attributes, const char *name, const char *otherwise, int count,
                       double *values);

/** The same for up to 6 whole numbers. */
vf_status vf_xml_integers(const char **attributes, const char *name, const char *otherwise,
                          int count, int64_t *values);

#endif
