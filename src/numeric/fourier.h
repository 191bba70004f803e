/* The first terms of the discrete Fourier transform of a real sequence of any length. */
#ifndef HST_NUMERIC_FOURIER_H
#define HST_NUMERIC_FOURIER_H

#include "numeric/real_fft.h"

/* Tables and scratch, for one thread at a time. */
typedef struct hst_fourier {
    int64_t length;
    int64_t count;
    hst_complex *terms;
    hst_real_plan real; /* when the length is a power of two; otherwise the rest */
    hst_fft fft;
    hst_complex *chirp;
    hst_complex *kernel;
    hst_complex *work;
} hst_fourier;

/* For 1 <= count <= length / 2 + 1. After a failure, or when zeroed, it may still be freed. */
hst_status hst_fourier_create(int64_t length, int64_t count, hst_fourier *fourier,
                              hst_error *error);
void hst_fourier_free(hst_fourier *fourier);

/* X[k] = sum over j of x[j] exp(-2 pi i j k / length), for k < count. Valid until the next run. */
const hst_complex *hst_fourier_run(const hst_fourier *fourier, const double *values);

#endif
