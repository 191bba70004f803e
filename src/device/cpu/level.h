/* The vector level that CPU code runs at. */
#ifndef HST_DEVICE_CPU_LEVEL_H
#define HST_DEVICE_CPU_LEVEL_H

#include <hurstle/status.h>

/* AVX2 includes FMA; AVX-512 is F, DQ, VL and BW. */
typedef enum hst_level { HST_LEVEL_BASELINE, HST_LEVEL_AVX2, HST_LEVEL_AVX512 } hst_level;

/* The processor's level, capped by HURSTLE_ISA, which is read at each call. */
hst_level hst_cpu_level(void);

/* "baseline", "avx2" or "avx512". */
const char *hst_level_name(hst_level level);

/* Refuses a HURSTLE_ISA that names no level. */
hst_status hst_level_check(hst_error *error);

#endif
