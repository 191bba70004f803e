/* A real that travels in a struct which is the same in both precisions. */
#ifndef HST_SIMULATE_PARAMETERS_PORTABLE_BITS_H
#define HST_SIMULATE_PARAMETERS_PORTABLE_BITS_H

/* The host's side is hst_real_bits. */
INLINE real real_of_bits(uint64_t bits)
{
    union {
        uint64_t bits;
        real value;
    } both = {bits};
    return both.value;
}

#endif
