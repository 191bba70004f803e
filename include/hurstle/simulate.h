/* Simulating stochastic models: plan once, run often, free. */
#ifndef HURSTLE_SIMULATE_H
#define HURSTLE_SIMULATE_H

#include <hurstle/array.h>

HST_BEGIN_DECLS

/* A parameter is valid between `lower` and `upper`; an open end is itself left out. */
typedef struct hst_parameter_info {
    const char *name;
    const char *summary;
    double default_value;
    double lower;
    double upper;
    bool lower_open;
    bool upper_open;
} hst_parameter_info;

/* Static and owned by the library. Later releases may add members at the end. */
typedef struct hst_model_info {
    const char *name;
    const char *family;
    const char *summary;
    const char *formula;
    const char *scheme;
    bool exact;    /* the law on the grid is the model's, with no bias from the step */
    bool is_noise; /* a path has `steps` values; otherwise `steps + 1`, from time 0 */
    size_t component_count;
    const char *const *components;
    size_t parameter_count;
    const hst_parameter_info *const *parameters;
} hst_model_info;

/* The table of models. hst_model_at gives NULL past its end. All are thread-safe. */
HST_API size_t hst_model_count(void);
HST_API const hst_model_info *hst_model_at(size_t index);
HST_API hst_status hst_model_find(const char *name, const hst_model_info **model, hst_error *error);

typedef struct hst_parameter {
    const char *name;
    double value;
} hst_parameter;

#define HST_MAX_STEPS (INT64_C(1) << 26)

typedef struct hst_simulation_options {
    size_t size; /* sizeof(hst_simulation_options) */
    const char *model;
    const hst_parameter *parameters; /* those left out take their defaults */
    size_t parameter_count;
    int64_t steps;  /* 1 to HST_MAX_STEPS */
    double horizon; /* the time of the last step; 0 means 1 */
    hst_dtype dtype;
} hst_simulation_options;

typedef struct hst_simulation hst_simulation;

/* Plans a simulation on `device`: works out the spectrum and compiles what is not cached. It keeps
 * nothing that `options` points to. The caller frees the plan. Blocking and thread-safe. */
HST_API hst_status hst_simulation_create(hst_device *device, const hst_simulation_options *options,
                                         hst_simulation **simulation, hst_error *error);

/* Values in one path: `steps` for a noise and `steps + 1` for a process. */
HST_API int64_t hst_simulation_length(const hst_simulation *simulation);

/* Fills the rows of `out` with paths `first_path`, `first_path + 1`, ... of `seed`. A path depends
 * on the plan, the seed and its index alone (docs/randomness.md).
 *
 * `out` has the plan's type and the shape (paths, length) or (length), with any strides, in host
 * memory or on the plan's device. The work is queued on `stream`; with NULL it is done when the
 * call returns. Several threads may run one plan at once. */
HST_API hst_status hst_simulation_run(hst_simulation *simulation, uint64_t seed,
                                      uint64_t first_path, const hst_array *out, hst_stream *stream,
                                      hst_error *error);

/* Accepts NULL. Work that is already queued still completes. */
HST_API void hst_simulation_free(hst_simulation *simulation);

HST_END_DECLS

#endif
