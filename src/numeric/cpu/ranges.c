#include "numeric/cpu/ranges.h"

#include "base/float_mode.h"
#include "base/size.h"
#include "device/cpu/pool.h"

/* Longer loops take longer ranges, so that threads seldom wait for each other's page faults. */
enum { MAX_RANGES = 128 };

typedef struct range_loop {
    int64_t count;
    int64_t length;
    hst_range_function *function;
    void *context;
} range_loop;

static void run_range(void *context, int64_t range, int worker)
{
    (void)worker;
    const range_loop *loop = context;
    hst_float_mode mode;
    hst_float_mode_enter(&mode);
    loop->function(loop->context, range * loop->length,
                   hst_min((range + 1) * loop->length, loop->count));
    hst_float_mode_leave(&mode);
}

void hst_share_ranges(int64_t count, int64_t item_values, hst_range_function *function,
                      void *context)
{
    int64_t length = hst_max(hst_divide_up(count, MAX_RANGES), HST_RANGE_VALUES / item_values);
    range_loop loop = {count, length, function, context};
    hst_parallel_for(hst_divide_up(count, length), hst_pool_threads(), run_range, &loop);
}
