/* What a mix asks of the CPU's vector code. */
#ifndef HST_SIMULATE_MIX_WORK_H
#define HST_SIMULATE_MIX_WORK_H

#include "numeric/cpu/variant.h"
#include "simulate/mix/portable/launch.h"

/* The paths that each member makes for a batch, which `rows` counts. */
typedef struct hst_mix_ranges {
    uint64_t seed[MIX_MAX_MEMBERS];
    uint64_t first_path[MIX_MAX_MEMBERS];
    hst_mix_rows rows;
} hst_mix_ranges;

typedef void hst_mix_range_function(const hst_mix_launch *launch, const uint64_t *ends,
                                    hst_mix_ranges *ranges);
HST_DECLARE_VARIANTS(hst_mix_range_function, hst_mix_find_ranges);

/* With `labels` it labels draws, and otherwise it places paths. */
typedef struct hst_mix_work {
    hst_mix_launch launch;
    hst_mix_ranges ranges;
    hst_variant variant;
    const uint64_t *ends;
    const hst_mix_label *labels;
    const void *numbers;
    void *out;
} hst_mix_work;

/* Does the launch's block `later`. */
typedef void hst_mix_block_function(const hst_mix_work *work, int64_t later);
HST_DECLARE_VARIANTS(hst_mix_block_function, hst_mix_block);

#endif
