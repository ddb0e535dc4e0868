/* The files of page/, which embed.cmake turns into C. Texts end with a zero. */
#ifndef VF_REPORT_SOURCES_H
#define VF_REPORT_SOURCES_H

extern const unsigned char vfr_html[], vfr_style[], vfr_script[];

/** SHA-256, by which the page's security policy allows them and nothing else. */
extern const unsigned char vfr_style_digest[], vfr_script_digest[];

#endif
