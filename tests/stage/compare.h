/* Running a stage on a device and as the system's C compiler builds it, and comparing the two. */
#ifndef HST_TESTS_STAGE_COMPARE_H
#define HST_TESTS_STAGE_COMPARE_H

#include "support/check.h"

typedef struct test_pair {
    hst_program *program;
    hst_module *reference; /* a kernel for each stage, which calls it */
} test_pair;

/* The text of a file, which the caller frees. */
char *test_read(const char *folder, const char *name);

hst_program *test_build(hst_device *device, const char *source, hst_checks checks);
test_pair test_pair_build(hst_device *device, const char *source, hst_checks checks);
void test_pair_free(test_pair *pair);

/* A call whose scalars are set from text such as "h=3 w=5". */
hst_call *test_call(const hst_program *program, const char *stage, const char *scalars);

/* Integers of any value, one in eight of them small or extreme, and floats from -4 to 4. */
void test_randomise(hst_dtype dtype, void *data, int64_t count, uint64_t seed);

/* A view of host memory with one axis. */
hst_array test_vector(void *data, hst_dtype dtype, int64_t count);

/* Launches the call over seeded inputs, once with outputs whose contents are kept and once with
 * outputs that start as zeros. Integers must be equal, and floats within `tolerance` of the larger
 * of the expected value and 1; with 0 they must have the same bits, NaNs apart. */
void test_compare_call(const test_pair *pair, hst_call *call, double tolerance);
void test_compare(const test_pair *pair, const char *stage, const char *scalars, double tolerance);

#endif
