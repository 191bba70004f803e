#include "device/cpu/level.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

static const char *const names[] = {"baseline", "avx2", "avx512"};

/* The compiler's test also asks whether the operating system saves the registers. */
static hst_level detect(void)
{
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return HST_LEVEL_BASELINE;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        return HST_LEVEL_AVX512;
    return HST_LEVEL_AVX2;
#else
    return HST_LEVEL_BASELINE;
#endif
}

static hst_status read_cap(hst_level *cap, hst_error *error)
{
    const char *name = hst_environment("HURSTLE_ISA");
    *cap = HST_LEVEL_AVX512;
    if (!name)
        return HST_OK;
    for (hst_level level = HST_LEVEL_BASELINE; level <= HST_LEVEL_AVX512; level++) {
        if (strcmp(name, names[level]) == 0) {
            *cap = level;
            return HST_OK;
        }
    }
    return HST_FAIL(error, HST_INVALID, "HURSTLE_ISA is '%s'; use baseline, avx2 or avx512", name);
}

hst_level hst_cpu_level(void)
{
    hst_level cap;
    read_cap(&cap, NULL);
    hst_level level = detect();
    return level < cap ? level : cap;
}

const char *hst_level_name(hst_level level)
{
    return names[level];
}

hst_status hst_level_check(hst_error *error)
{
    hst_level cap;
    return read_cap(&cap, error);
}
