/* High frequencies change more slowly with the exponent, so in f32 a long embedding's need fewer
 * terms. The rest are 0 in the table, and a GPU does not load them. */
#ifndef HST_SIMULATE_NOISE_FGN_PORTABLE_BLEND_TERMS_H
#define HST_SIMULATE_NOISE_FGN_PORTABLE_BLEND_TERMS_H

#define BLEND_LONG_F32_TERMS 10

/* For frequencies from `part` / `whole` of the embedding's size up. */
#define BLEND_TERMS_FROM(terms, part, whole)                            \
    ((terms) != BLEND_LONG_F32_TERMS || 32 * (part) < (whole) ? (terms) \
     : 8 * (part) < (whole)                                   ? 8       \
                                                              : 7)

#endif
