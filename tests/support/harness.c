/* What every test shares: the context, seeded rounds and assertions on statuses. */
#include "harness.h"

#include "gpu_memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

vf_context *test_context;
vf_context_config test_config;

static uint64_t random_state;
static int running_round = -1;

int open_test_context(const char *device)
{
    const bool gpu = strcmp(device, "gpu") == 0;
    if (!gpu && strcmp(device, "cpu") != 0) {
        fprintf(stderr, "the device is cpu or gpu, not %s\n", device);
        return 2;
    }
    test_config = (vf_context_config){.device = gpu ? VF_DEVICE_GPU : VF_DEVICE_CPU};
    if (gpu && !gpu_start(&test_config.stream)) {
        puts("skipped: there is no GPU, or this build has no CUDA");
        return EXIT_SKIPPED;
    }
    if (vf_context_create(&test_config, &test_context) == VF_OK)
        return 0;
    fprintf(stderr, "%s\n", vf_error_message());
    return 1;
}

void close_test_context(void)
{
    vf_context_destroy(test_context);
    test_context = NULL;
}

bool testing_gpu(void)
{
    return test_config.device == VF_DEVICE_GPU;
}

static double factor_of_rounds(void)
{
    const char *factor = getenv("VOROFLIP_TEST_ROUNDS");
    return factor ? strtod(factor, NULL) : 1;
}

bool rounds_are_cut(void)
{
    return factor_of_rounds() < 1;
}

bool begin_round(int round, int rounds)
{
    const long share = testing_gpu() ? (rounds + 3) / 4 : rounds;
    const bool more = round < (double)share * factor_of_rounds();
    running_round = more ? round : -1;
    seed_random(round);
    return more;
}

int report_unfinished_round(void **state)
{
    (void)state;
    if (running_round >= 0)
        print_error("stopped in round %d\n", running_round);
    running_round = -1;
    seed_random(0);
    return 0;
}

void seed_random(int seed)
{
    random_state = (uint64_t)seed << 32;
}

/* SplitMix64. */
uint64_t random_bits(void)
{
    uint64_t bits = random_state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

int64_t random_between(int64_t least, int64_t most)
{
    return least + (int64_t)(random_bits() % (uint64_t)(most - least + 1));
}

double random_real(double low, double high)
{
    return low + (high - low) * ((double)(random_bits() >> 11) * 0x1p-53);
}

bool random_chance(double probability)
{
    return random_real(0, 1) < probability;
}

void *allocate(int64_t count, size_t item_bytes)
{
    void *memory = calloc(count > 0 ? (size_t)count : 1, item_bytes);
    require(memory, "the test has too little memory");
    return memory;
}

void stop_test(const char *file, int line, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    print_error("%s:%d: %s\n", file, line, text);
    report_unfinished_round(NULL);
    _fail(file, line);
    abort();
}

void check_error(vf_status status, vf_status expected, const char *words, const char *file,
                 int line)
{
    const char *message = vf_error_message();
    if (status != expected || !*message || !strstr(message, words))
        stop_test(file, line, "expected status %d with \"%s\", but got %d with \"%s\"", expected,
                  words, status, message);
}

int run_groups(const test_group *groups, int count, char **words)
{
    if (words[0] && words[1])
        cmocka_set_test_filter(words[1]);
    int failures = 0, chosen = 0;
    for (int i = 0; i < count; i++)
        if (!words[0] || strcmp(words[0], groups[i].name) == 0) {
            failures += groups[i].run();
            chosen++;
        }
    if (chosen == 0)
        print_error("there is no group called %s\n", words[0]);
    return failures > 0 || chosen == 0;
}
