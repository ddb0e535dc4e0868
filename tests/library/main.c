/* Runs the library's tests on one device: all groups in one process, or the named one. */
#include "support/harness.h"

#include <stdio.h>

#define GROUP(name) int run_##name##_tests(void);
TEST_GROUPS
#undef GROUP

#define GROUP(name) {#name, run_##name##_tests},
static const test_group groups[] = {TEST_GROUPS};

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 4) {
        fputs("usage: test_library cpu|gpu [GROUP [TEST-PATTERN]]\n", stderr);
        return 2;
    }
    const int refusal = open_test_context(argv[1]);
    if (refusal)
        return refusal;
    const int outcome = run_groups(groups, COUNT(groups), argv + 2);
    close_test_context();
    return outcome;
}
