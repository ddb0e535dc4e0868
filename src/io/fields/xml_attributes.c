/* The attributes of an element, as expat lists them. */
#include "io/fields/xml_attributes.h"

#include "io/try.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *vf_xml_attribute(const char **attributes, const char *name, const char *otherwise)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return otherwise;
}

vf_status vf_xml_reals(const char **attributes, const char *name, const char *otherwise, int count,
                       double *values)
{
    const char *text = vf_xml_attribute(attributes, name, otherwise), *at = text;
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        values[i] = strtod(at, &end);
        if (end == at || !(fabs(values[i]) < 1e100))
            return vf_fail(VF_ERROR_INPUT, "%s needs %d number%s, not '%.60s'", name, count,
                           count == 1 ? "" : "s", text);
        at = end;
    }
    return VF_OK;
}

vf_status vf_xml_integers(const char **attributes, const char *name, const char *otherwise,
                          int count, int64_t *values)
{
    double found[6] = {0};
    TRY(vf_xml_reals(attributes, name, otherwise, count, found));
    for (int i = 0; i < count; i++) {
        if (fabs(found[i]) > 0x1p53 || found[i] != floor(found[i]))
            return vf_fail(VF_ERROR_INPUT, "%s cannot be %g", name, found[i]);
        values[i] = (int64_t)found[i];
    }
    return VF_OK;
}
