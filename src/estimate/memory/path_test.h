/* Whether a series looks like a path, which should have been differenced first. */
#ifndef HST_ESTIMATE_MEMORY_PATH_TEST_H
#define HST_ESTIMATE_MEMORY_PATH_TEST_H

#include "estimate/memory/method.h"

/* For one length. The caller frees `weights`. */
typedef struct hst_path_test {
    int64_t frequencies; /* the powers that it reads */
    double *weights;
} hst_path_test;

hst_status hst_path_test_create(int64_t length, hst_path_test *test, hst_error *error);
bool hst_looks_like_path(const hst_path_test *test, const hst_prepared *sample);

#endif
