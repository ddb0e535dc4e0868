/* Runs the library's tests on one device: all groups in one process, or the named one. */
#include "groups.h"
#include "support/harness.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(void);
} groups[] = {{"flag", run_flag_tests},
              {"label", run_label_tests},
              {"link", run_link_tests},
              {"events", run_event_tests},
              {"triangulate", run_triangulate_tests},
              {"cases", run_case_tests},
              {"errors", run_error_tests},
              {"agreement", run_agreement_tests}};

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 4) {
        fputs("usage: test_library cpu|gpu [GROUP [TEST-PATTERN]]\n", stderr);
        return 2;
    }
    const int refusal = open_test_context(argv[1]);
    if (refusal)
        return refusal;
    if (argc > 3)
        cmocka_set_test_filter(argv[3]);
    int failures = 0, chosen = 0;
    for (int i = 0; i < COUNT(groups); i++)
        if (argc == 2 || strcmp(argv[2], groups[i].name) == 0) {
            failures += groups[i].run();
            chosen++;
        }
    close_test_context();
    if (chosen == 0)
        fprintf(stderr, "there is no group called %s\n", argv[2]);
    return failures > 0 || chosen == 0;
}
