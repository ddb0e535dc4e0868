/* Puts the style, the script and the data into the page. */
#include "report/job.h"
#include "report/sources.h"

#include <string.h>

enum { DIGEST_BYTES = 32 };

/* No text of the data can then close its element, or open a comment. */
static void put_data(const char *json, FILE *page)
{
    for (const char *at = json; *at;) {
        const size_t plain = strcspn(at, "<");
        (void)fwrite(at, 1, plain, page);
        at += plain;
        for (; *at == '<'; at++)
            (void)fputs("\\u003c", page);
    }
}

vf_status vfr_write_page(const cJSON *data, FILE *page)
{
    char style_digest[2 * DIGEST_BYTES], script_digest[2 * DIGEST_BYTES];
    char *json = cJSON_PrintUnformatted(data);
    if (!json)
        return vf_out_of_memory();
    const char *const fillings[][2] = {
        {"@STYLE_DIGEST@", vfr_base64(vfr_style_digest, DIGEST_BYTES, style_digest)},
        {"@SCRIPT_DIGEST@", vfr_base64(vfr_script_digest, DIGEST_BYTES, script_digest)},
        {"@STYLE@", (const char *)vfr_style},
        {"@DATA@", json},
        {"@SCRIPT@", (const char *)vfr_script}}; /* in the order of the page */
    const char *rest = (const char *)vfr_html;
    for (size_t i = 0; i < sizeof fillings / sizeof *fillings; i++) {
        const char *gap = strstr(rest, fillings[i][0]);
        (void)fwrite(rest, 1, gap - rest, page);
        if (fillings[i][1] == json)
            put_data(json, page);
        else
            (void)fputs(fillings[i][1], page);
        rest = gap + strlen(fillings[i][0]);
    }
    (void)fputs(rest, page);
    cJSON_free(json);
    return VF_OK;
}
