/* A seeded job, written as the arguments of `hurstle simulate`, and a summary of its paths. */
#ifndef HST_TESTS_STORED_JOB_H
#define HST_TESTS_STORED_JOB_H

#include "support/rows.h"

enum { JOB_TEXT_SIZE = 1024, JOB_MAX_PARAMETERS = 24 };

/* The options point into it, so it must not be copied. */
typedef struct test_job {
    hst_simulation_options options;
    uint64_t seed;
    uint64_t first_path;
    int64_t paths;
    hst_parameter parameters[JOB_MAX_PARAMETERS];
    char words[JOB_TEXT_SIZE];
    char model_file[JOB_TEXT_SIZE];
} test_job;

/* A model whose name ends in ".c" is a file in programs/. */
void test_job_parse(test_job *job, const char *text);

/* The parameter's text, or NULL if the job leaves it at its default. */
const char *test_job_parameter(const test_job *job, const char *name);

/* Three numbers stand for a component of a path: its largest size, its last value, and a mean of
 * all its values with weights of both signs. None moves further than the values do. */
enum { SUMMARY_LARGEST, SUMMARY_LAST, SUMMARY_MEAN, SUMMARY_SIZE };

/* Gives `*count` numbers a path, which the caller frees. */
double *test_job_summarise(const test_job *job, hst_device *device, hst_dtype dtype,
                           int64_t *count);

/* Whether the job's tolerance is that of fgn and fbm. */
bool test_job_is_fractional_noise(const test_job *job);

#endif
