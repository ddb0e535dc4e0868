/* The groups of library tests. Each returns its number of failures. */
#ifndef TEST_GROUPS_H
#define TEST_GROUPS_H

int run_flag_tests(void);
int run_label_tests(void);
int run_link_tests(void);
int run_event_tests(void);
int run_triangulate_tests(void);
int run_case_tests(void);
int run_error_tests(void);
int run_agreement_tests(void);

#endif
