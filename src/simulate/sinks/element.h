/* The type that a driver writes paths as. element.clh is the kernels' side. */
#ifndef HST_SIMULATE_SINKS_ELEMENT_H
#define HST_SIMULATE_SINKS_ELEMENT_H

#include "simulate/plan.h"

/* A built-in model's kernel rounds to 16 bits as it writes, unless the finish must read the paths
 * anyway. On the CPU the finish finds them in the cache. */
static inline hst_dtype hst_element_type(const hst_simulation *plan)
{
    bool is_fused = hst_device_limits_of(plan->device)->kind != HST_DEVICE_CPU && !plan->own &&
                    !plan->mix && !plan->finish.standardize;
    return is_fused ? plan->finish.dtype : plan->setup.grid.dtype;
}

/* Whether the finish changes what the driver writes. */
static inline bool hst_needs_finish(const hst_simulation *plan)
{
    return hst_finish_changes_values(&plan->finish) && !hst_dtype_is_half(hst_element_type(plan));
}

/* A definition to add to a kernel's others. */
static inline const char *hst_element_define(hst_dtype dtype)
{
    return dtype == HST_F16    ? " -DHALF_BITS=f16_bits"
           : dtype == HST_BF16 ? " -DHALF_BITS=bf16_bits"
                               : "";
}

#endif
