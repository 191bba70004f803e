/* Finding a steady cycle or a trend in a series, and taking it out. */
#ifndef HST_ESTIMATE_MEMORY_CYCLE_H
#define HST_ESTIMATE_MEMORY_CYCLE_H

#include "estimate/memory/fgn_fit.h"

/* A sinusoid in a series' values or in its increments. */
typedef struct hst_cycle {
    bool in_increments;
    double frequency; /* in radians a step */
    double cosine;
    double sine;
    double share_left; /* of the variance, without it */
    double strength;   /* of a slow cycle, over the limit that it must pass; otherwise 0 */
} hst_cycle;

/* The strongest line in the spectrum of a fitted series, if one stands out beyond chance, or
 * else a slow cycle or trend that does. The strength is set even if there is none. */
bool hst_cycle_find(hst_fgn_fit *fit, hst_cycle *cycle);

/* Adds `factor` times the cycle to the values. */
void hst_cycle_add(const hst_cycle *cycle, double factor, hst_series *series);

#endif
