/* A driver makes a model's paths on one device. */
#ifndef HST_SIMULATE_DRIVER_H
#define HST_SIMULATE_DRIVER_H

#include <hurstle/array.h>

typedef struct hst_grid {
    int64_t steps;
    double horizon;
    hst_dtype dtype;
} hst_grid;

/* Path `first_path` + i of `seed` goes into row i, which is in the device's reach. A path's later
 * components each lie `component_stride` elements further on. */
typedef struct hst_paths {
    uint64_t seed;
    uint64_t first_path;
    hst_array rows;
    int64_t component_stride;
    const struct hst_values *values; /* the run's parameters and position (values.h) */
    /* 1 if a row is the noise of an antithetic pair, so row i is pair `first_path` / 2 + i. */
    int pair_shift;
    const struct hst_spectrum *spectrum; /* for the transforms of noise/fgn/fgn.h */
} hst_paths;

/* The first member of each driver's own state. */
typedef struct hst_driver hst_driver;
struct hst_driver {
    /* Queues the work on a resolved stream. */
    hst_status (*run)(hst_driver *driver, const hst_paths *paths, hst_stream *stream,
                      hst_error *error);
    /* Queued work still completes. */
    void (*free)(hst_driver *driver);
};

#endif
