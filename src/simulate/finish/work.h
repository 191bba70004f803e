/* What the CPU's vector code needs to finish a batch. */
#ifndef HST_SIMULATE_FINISH_WORK_H
#define HST_SIMULATE_FINISH_WORK_H

#include "numeric/cpu/variant.h"
#include "simulate/finish/portable/launch.h"

typedef struct hst_finish_work {
    hst_finish_launch launch;
    hst_variant variant;
    hst_dtype dtype; /* of `to` */
    bool standardize;
    const int32_t *places; /* NULL if each path keeps its row */
    const void *from;
    void *to;
} hst_finish_work;

typedef void hst_finish_function(const hst_finish_work *work, int64_t item);
HST_DECLARE_VARIANTS(hst_finish_function, hst_finish_piece);

#endif
