/* Rows of real values on a device, poisoned and fenced in by guard values. */
#ifndef HST_TESTS_ROWS_H
#define HST_TESTS_ROWS_H

#include "support/check.h"

#define COUNT(list) ((int)(sizeof(list) / sizeof((list)[0])))

/* Unaligned, with a gap after each row. `values`, unless NULL, fills them. Free its buffer after.
 */
hst_array test_rows_create(hst_device *device, hst_dtype dtype, int64_t rows, int64_t columns,
                           const double *values);

/* Checks that every value was written and no guard was, frees the rows, and gives their values,
 * which the caller frees. */
double *test_rows_take(hst_array *rows);

/* Zeroed; the caller frees them. */
double *test_doubles(int64_t count);

/* `value` as the type holds it, and the distance from 1 to the type's next value. */
double test_rounded(hst_dtype dtype, double value);
double test_epsilon(hst_dtype dtype);

/* Uniform on (-1, 1), from a simple generator that has nothing to do with the library's. */
double test_uniform(uint64_t *state);

/* Whether compiling a kernel is so slow, as it is for OpenCL on a CPU, that a test should try fewer
 * shapes. */
bool test_compiles_slowly(hst_device *device);

/* Caps the CPU's vector level at 0, 1 or 2. False if the device has no such level to test. */
bool test_use_level(hst_device *device, int level);

#endif
