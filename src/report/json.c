/* Builds the JSON of a report. */
#include "report/job.h"

#include <stdlib.h>

cJSON *vfr_add(vfr_job *job, cJSON *to, const char *name, cJSON *item)
{
    if (name ? cJSON_AddItemToObject(to, name, item) : cJSON_AddItemToArray(to, item))
        return item;
    cJSON_Delete(item);
    job->out_of_memory = true;
    return NULL;
}

void vfr_add_number(vfr_job *job, cJSON *to, const char *name, double number)
{
    vfr_add(job, to, name, cJSON_CreateNumber(number));
}

void vfr_add_numbers(vfr_job *job, cJSON *to, const char *name, const double *numbers, int count)
{
    vfr_add(job, to, name, cJSON_CreateDoubleArray(numbers, count));
}

void vfr_add_text(vfr_job *job, cJSON *to, const char *name, const char *text)
{
    vfr_add(job, to, name, cJSON_CreateString(text));
}

char *vfr_base64(const unsigned char *bytes, size_t count, char *text)
{
    static const char digits[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    char *end = text;
    for (size_t at = 0; at < count; at += 3) {
        uint32_t group = 0;
        for (size_t i = at; i < at + 3; i++)
            group = group << 8 | (i < count ? bytes[i] : 0);
        for (size_t i = 0; i < 4; i++)
            *end++ = digits[at + i <= count ? group >> (18 - 6 * i) & 63 : 64];
    }
    *end = 0;
    return text;
}

void vfr_add_bytes(vfr_job *job, cJSON *to, const char *name, const void *bytes, size_t count)
{
    char *text = malloc(vfr_base64_bytes(count));
    vfr_add_text(job, to, name, text ? vfr_base64(bytes, count, text) : NULL);
    free(text);
}
