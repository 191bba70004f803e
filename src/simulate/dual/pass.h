/* The directions in which a run is differentiated, and the passes over its paths that take them. */
#ifndef HST_SIMULATE_DUAL_PASS_H
#define HST_SIMULATE_DUAL_PASS_H

#include "simulate/plan.h"

enum { HST_MAX_TANGENTS = 8 };

/* One number of one parameter. */
typedef struct hst_direction {
    int place;      /* among the model's parameters */
    int64_t number; /* in its list, or among its curve's pairs; -1 if it has only the one */
} hst_direction;

/* Refuses a parameter whose derivative along a path would not be that of a mean. */
hst_status hst_direction_check(const hst_simulation *plan, int place, hst_error *error);

typedef struct hst_dual_pass {
    /* Those that move the model's table come first. */
    hst_direction directions[HST_MAX_TANGENTS];
    int count;
    int table_count;

    /* What each does to the embedded noises, as hst_values' `noise_tangent`. A batch's noises are
     * `noise_copies` sets: the noises themselves, unless no tangent depends on them, and then each
     * of those that is not 0. */
    int64_t noise_tangents[HST_MAX_TANGENTS];
    bool has_noise_values;
    int noise_copies;

    /* The run's reals, with tangents in the table (step.hpp). The CPU takes one direction at a
     * time, so there they are `table_count` + 1 sets, `reals_pitch` apart, the last with no
     * tangents. */
    hst_buffer *reals;
    int64_t reals_pitch;
    hst_buffer *owned_reals;
} hst_dual_pass;

/* Makes a run's values fit to be differentiated in these parameters, which have a bit each. */
hst_status hst_dual_prepare(const hst_simulation *plan, hst_values *values, uint32_t places,
                            hst_error *error);

/* Takes a direction if the pass, which starts as zeros, has room. It always takes its first. */
bool hst_dual_pass_add(hst_dual_pass *pass, const hst_values *values, hst_direction direction);

/* Queues a full pass's tables. The caller frees `owned_reals`, also after a failure. */
hst_status hst_dual_pass_finish(hst_dual_pass *pass, const hst_simulation *plan,
                                const hst_values *values, hst_stream *stream, hst_error *error);

#endif
