/* Choosing among the copies of a file that is compiled for every vector level and precision. */
#ifndef HST_NUMERIC_CPU_VARIANT_H
#define HST_NUMERIC_CPU_VARIANT_H

#include "device/cpu/level.h"

#include <hurstle/array.h>

typedef struct hst_variant {
    hst_level level;
    hst_dtype dtype; /* HST_F64 or HST_F32 */
} hst_variant;

static inline int hst_variant_lanes(hst_variant variant)
{
    return (16 << variant.level) / (variant.dtype == HST_F32 ? 4 : 8);
}

/* Its place among HST_VARIANTS. */
static inline int hst_variant_index(hst_variant variant)
{
    return 2 * (int)variant.level + (variant.dtype == HST_F32);
}

/* HST_DECLARE_VARIANTS declares every copy of a function, given its function type, and
 * HST_PICK_VARIANT is the copy for a variant. */
#if defined(__x86_64__)
#define HST_VARIANTS(name)                                                                         \
    name##_baseline_f64, name##_baseline_f32, name##_avx2_f64, name##_avx2_f32, name##_avx512_f64, \
        name##_avx512_f32
#else
#define HST_VARIANTS(name) name##_baseline_f64, name##_baseline_f32
#endif
#define HST_DECLARE_VARIANTS(type, name) type HST_VARIANTS(name)
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type */
#define HST_PICK_VARIANT(type, name, variant) \
    (((type *const[]){HST_VARIANTS(name)})[hst_variant_index(variant)])
/* NOLINTEND(bugprone-macro-parentheses) */

/* The copies of a name from a file that is compiled with F64_ONLY, in the order of the levels. */
#if defined(__x86_64__)
#define HST_F64_VARIANTS(name) name##_baseline_f64, name##_avx2_f64, name##_avx512_f64
#else
#define HST_F64_VARIANTS(name) name##_baseline_f64
#endif

#endif
