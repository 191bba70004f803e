/* The default floating-point environment: round to nearest, keep subnormals, and trap on nothing.
 *
 * A thread may have another. Loading a library that was linked with -ffast-math sets flush-to-zero,
 * and new threads inherit it. Proofs and seeded paths both assume the default. */
#ifndef HST_BASE_FLOAT_MODE_H
#define HST_BASE_FLOAT_MODE_H

#include <fenv.h>
#include <stdbool.h>

typedef struct hst_float_mode {
    bool was_changed;
    fenv_t saved;
} hst_float_mode;

/* Sets the default for the calling thread. It takes a few cycles if that is set already. */
void hst_float_mode_enter(hst_float_mode *mode);

/* Gives the thread back the environment that it had. */
void hst_float_mode_leave(const hst_float_mode *mode);

#endif
