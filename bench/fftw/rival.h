/* What a C programmer gets from FFTW on one thread. suite/rivals/fftw.py calls these. Each `create`
 * returns NULL when memory runs out, and each `free` accepts NULL. */
#ifndef BENCH_FFTW_RIVAL_H
#define BENCH_FFTW_RIVAL_H

#include <stdint.h>

const char *rival_version(void);

typedef struct rival_fgn rival_fgn;

/* `amplitudes` has `size` values: the square roots of the circulant's eigenvalues over `size`. */
rival_fgn *rival_fgn_create(const float *amplitudes, int64_t size, int64_t steps);
void rival_fgn_run(rival_fgn *fgn, float *out, int64_t pairs);
void rival_fgn_free(rival_fgn *fgn);

typedef struct rival_diff rival_diff;

rival_diff *rival_diff_create(const double *weights, int64_t window);
/* Leaves the first window - 1 values of `out` as they were. */
void rival_diff_run(rival_diff *diff, const double *in, double *out, int64_t length);
void rival_diff_free(rival_diff *diff);

#endif
