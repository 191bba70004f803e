/* Sharing one long loop among the pool's idle threads, also from inside a job's item. */
#ifndef HST_NUMERIC_CPU_RANGES_H
#define HST_NUMERIC_CPU_RANGES_H

#include <stdint.h>

/* About how many values a thread takes at a time. */
enum { HST_RANGE_VALUES = 1 << 16 };

typedef void hst_range_function(void *context, int64_t from, int64_t to);

void hst_share_ranges(int64_t count, int64_t item_values, hst_range_function *function,
                      void *context);

/* Calls `function` on ranges that together hold each item below `count` once. They do not depend on
 * the number of threads. A short loop is one plain call. */
static inline void hst_for_ranges(int64_t count, int64_t item_values, hst_range_function *function,
                                  void *context)
{
    if (count * item_values <= 2 * (int64_t)HST_RANGE_VALUES)
        function(context, 0, count);
    else
        hst_share_ranges(count, item_values, function, context);
}

#endif
