#include "base/float_mode.h"

#include <stdint.h>

static bool is_known_to_be_default(void)
{
#if defined(__x86_64__)
    enum { MXCSR_DEFAULT = 0x1F80, MXCSR_FLAGS = 0x3F, X87_DEFAULT = 0x037F };
    uint32_t mxcsr = 0;
    uint16_t x87 = 0;
    __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(mxcsr), "=m"(x87));
    return (mxcsr | MXCSR_FLAGS) == (MXCSR_DEFAULT | MXCSR_FLAGS) && x87 == X87_DEFAULT;
#else
    return false;
#endif
}

void hst_float_mode_enter(hst_float_mode *mode)
{
    mode->was_changed = !is_known_to_be_default();
    if (mode->was_changed) {
        fegetenv(&mode->saved);
        fesetenv(FE_DFL_ENV);
    }
}

void hst_float_mode_leave(const hst_float_mode *mode)
{
    if (mode->was_changed)
        fesetenv(&mode->saved);
}
