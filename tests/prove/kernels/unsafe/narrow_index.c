/* Distinct counters meet once they are narrowed. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void narrow_index(int n, float y[65536])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[(uint16_t)i] = 1; /* fails: race */
}
