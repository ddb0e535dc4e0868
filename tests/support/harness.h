/* What every test shares: the context, seeded rounds and assertions on statuses. */
#ifndef TEST_HARNESS_H
#define TEST_HARNESS_H

#include "voroflip.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define TEST(function) cmocka_unit_test_teardown(function, report_unfinished_round)

enum { EXIT_SKIPPED = 77 };

/* A context for this process alone, on the device under test, and what it was made from. */
extern vf_context *test_context;
extern vf_context_config test_config;

/* Opens test_context on "cpu" or "gpu". Returns 0, or says why not and returns an exit code. */
int open_test_context(const char *device);
void close_test_context(void);
bool testing_gpu(void);

/* The condition of a loop over rounds: seeds the random numbers with `round`. A GPU gets a quarter
 * of the rounds, and VOROFLIP_TEST_ROUNDS multiplies them. */
bool begin_round(int round, int rounds);
/* If so, a test cannot expect every kind of case to have come up. */
bool rounds_are_cut(void);
int report_unfinished_round(void **state);

void seed_random(int seed);
uint64_t random_bits(void);
int64_t random_between(int64_t least, int64_t most);
double random_real(double low, double high);
bool random_chance(double probability);
#define RANDOM_ITEM(array) ((array)[random_between(0, COUNT(array) - 1)])

/* Zeroed memory, never NULL. */
void *allocate(int64_t count, size_t item_bytes);

_Noreturn void stop_test(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define require(condition, ...) ((condition) ? (void)0 : stop_test(__FILE__, __LINE__, __VA_ARGS__))
#define require_ok(call) require((call) == VF_OK, "%s", vf_error_message())

/* The call returns `expected`, with a new message that holds `words`. */
#define require_error(call, expected, words)                                                       \
    (vf_fail(VF_OK, "%s", ""), check_error(call, expected, words, __FILE__, __LINE__))
void check_error(vf_status status, vf_status expected, const char *words, const char *file,
                 int line);

typedef struct {
    const char *name;
    int (*run)(void); /* returns its number of failures */
} test_group;

/* `words` may name a group, and then a pattern for its tests. Returns the exit code. */
int run_groups(const test_group *groups, int count, char **words);

#endif
