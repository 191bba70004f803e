/* More than 2^32 elements, of which a test looks at a few windows: around each multiple of 2^30,
 * and at the end. An index or an address that is cut to 32 bits misses a late window. */
#ifndef HST_TESTS_LARGE_SPAN_H
#define HST_TESTS_LARGE_SPAN_H

#include "support/check.h"

#define SPAN_MARK (INT64_C(1) << 30)
#define SPAN_COUNT ((INT64_C(1) << 32) + (INT64_C(1) << 22))

enum { WINDOWS = 6, WINDOW_COUNT = 1 << 18 };

/* A view of all SPAN_COUNT elements, which start as zeros. It skips the test if they do not fit.
 *
 * On the CPU it needs little memory, since all that lies between the windows is the same few pages.
 * `is_filled` says whether the test writes it all, or only its windows. */
hst_array test_span_create(hst_device *device, hst_dtype dtype, bool is_filled);
void test_span_free(hst_array *span);

/* Rows of the span, `stride` apart, as many as it holds. */
hst_array test_span_rows(const hst_array *span, int64_t length, int64_t stride);

int64_t test_window_start(int window);
void test_window_write(const hst_array *span, int window, void *values);
void test_window_read(const hst_array *span, int window, void *values);

#endif
