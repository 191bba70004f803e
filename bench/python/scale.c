#include <hurstle/stage.h>

static float doubled(float value)
{
    return 2 * value;
}

/* NOLINTNEXTLINE(clang-diagnostic-missing-prototypes) */
HST_ELEMENTWISE(scale, doubled, float, float)
