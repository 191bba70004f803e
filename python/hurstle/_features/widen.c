/* Turns integers on a GPU into f64 where they lie. INTEGER is their type. */
#include <hurstle/stage.h>

#ifndef INTEGER
#define INTEGER int64_t
#endif

static double widened(INTEGER value)
{
    return (double)value;
}

/* NOLINTNEXTLINE(clang-diagnostic-missing-prototypes) */
HST_ELEMENTWISE(widen, widened, double, INTEGER)
