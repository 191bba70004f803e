/* What a job costs, roughly and before it is planned. */
#ifndef HST_CHOICE_COST_H
#define HST_CHOICE_COST_H

#include <hurstle/device.h>

typedef struct hst_cost {
    double seconds;   /* of one thread of the CPU, for each value */
    double gpu_speed; /* in such threads, when it is full */
    double in_bytes;  /* that would cross the bus */
    double out_bytes;
    /* The time of a series' values that follow one another, as a multiple of `seconds`. Each is 0
     * where that device shares out a single series. */
    double cpu_latency;
    double gpu_latency;
} hst_cost;

hst_cost hst_cost_of(const hst_job *job);

#endif
