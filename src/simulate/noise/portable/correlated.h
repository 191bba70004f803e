/* Two noises of one law with the correlation rho, from two independent ones. */
#ifndef HST_SIMULATE_NOISE_PORTABLE_CORRELATED_H
#define HST_SIMULATE_NOISE_PORTABLE_CORRELATED_H

#include "simulate/models/portable/parameters.h"

#define CORRELATED_PARAMETERS(P)                                     \
    P(rho, NUMBER(0.5, CORRELATION), "the correlation of X1 and X2") \
    SIGMA_PARAMETER(P, 1)

#if !DESCRIBING

typedef struct correlated {
    lanes scale, shared, own;
} correlated;

INLINE correlated correlated_from(lanes rho, lanes scale)
{
    correlated mix = {scale, scale * rho, scale * vsqrt((1 - rho) * (1 + rho))};
    return mix;
}

INLINE void correlated_mix(const correlated *mix, const lanes *independent, lanes *pair)
{
    pair[0] = mix->scale * independent[0];
    pair[1] = vfma(mix->shared, independent[0], mix->own * independent[1]);
}

#endif
#endif
