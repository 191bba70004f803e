/* Simulating stochastic models: plan once, run often, free. */
#ifndef HURSTLE_SIMULATE_H
#define HURSTLE_SIMULATE_H

#include <hurstle/array.h>
#include <hurstle/program.h>

HST_BEGIN_DECLS

typedef enum hst_parameter_kind {
    HST_PARAMETER_NUMBER = 0,
    HST_PARAMETER_WHOLE = 1,
    HST_PARAMETER_LIST = 2,   /* one number or several: "0.5,-0.2" */
    HST_PARAMETER_CURVE = 3,  /* a number, or time:value pairs: "0:0.04,1:0.05" */
    HST_PARAMETER_CHOICE = 4, /* one of `choices` */
} hst_parameter_kind;

/* Each of a parameter's numbers is valid between `lower` and `upper`; an open end is left out.
 * Owned by its model. Members may be added at its end. */
typedef struct hst_parameter_info {
    const char *name;
    const char *summary;
    hst_parameter_kind kind;
    bool per_path; /* it may be a range, or an array with a number for each draw */
    double default_value;
    const char *default_text; /* the default instead, unless NULL */
    double lower;
    double upper;
    bool lower_open;
    bool upper_open;
    const char *const *choices; /* ends in NULL */
    bool differentiable;        /* paths have an unbiased derivative in it (<hurstle/gradient.h>) */
} hst_parameter_info;

/* Static, or for a model of your own the plan's. Members may be added at its end. */
typedef struct hst_model_info {
    const char *name;
    const char *family;
    const char *summary;
    const char *formula;
    const char *scheme;
    const char *bias; /* of a scheme that is not exact; otherwise NULL */
    bool exact;       /* the law on the grid is the model's, with no bias from the step */
    bool is_noise;    /* a path has `steps` values; otherwise `steps + 1`, from time 0 */
    bool has_events;  /* its event times can be listed */
    size_t component_count;
    const char *const *components;
    size_t noise_count; /* the Gaussian noises that drive it, which are components on request */
    const char *const *noises;
    size_t parameter_count;
    const hst_parameter_info *const *parameters;
    /* The scheme's other normals. They are components only when named, and with `noises` they
     * determine the path. */
    size_t extra_noise_count;
    const char *const *extra_noises;
    /* From 1. It rises when a correction changes the paths that a seed gives, so store it beside
     * the seed. */
    int64_t revision;
} hst_model_info;

/* Counts the built-in models. Thread-safe. */
HST_API size_t hst_model_count(void);

/* Describes a built-in model by its position. Thread-safe.
 *
 *   index  from 0, in the order of `hurstle models`
 *
 * Returns a static description, or NULL if `index` is hst_model_count() or more. */
HST_API const hst_model_info *hst_model_at(size_t index);

/* Describes a built-in model by its name. Thread-safe.
 *
 *   name   such as "fbm"
 *   model  receives a static description, or NULL if there is no such model
 *
 * Returns HST_OK, or HST_INVALID with the nearest name in the message. */
HST_API hst_status hst_model_find(const char *name, const hst_model_info **model, hst_error *error);

/* A parameter of a model, or of a stage in a pipeline, is `array`, else `text`, else `value`.
 *
 * For a model the text is a number, a list, a curve or a choice; or a law to draw from: uniform
 * ("0.05..0.45"), log-uniform ("log:0.01..1"), or among some numbers ("choice:0.1,0.3,0.5").
 * The array, of any real or integer type and on any device, has a number for each draw; or it is
 * the list, if that is not `per_path`; or it is a curve's pairs, of shape (points, 2). With no axes
 * it is one number. */
typedef struct hst_parameter {
    const char *name;
    double value;
    const char *text;
    const hst_array *array;
} hst_parameter;

#define HST_MAX_STEPS (INT64_C(1) << 26)
enum { HST_MAX_MIX_MEMBERS = 128 };

typedef struct hst_simulation_options {
    size_t size; /* sizeof(hst_simulation_options) */
    const char *model;
    const hst_parameter *parameters; /* those left out take their defaults */
    size_t parameter_count;
    int64_t steps;  /* 1 to HST_MAX_STEPS */
    double horizon; /* the time of the last step; 0 means 1 */
    /* f64, f32, f16 or bf16. The last two are f32 paths, rounded to the nearest. */
    hst_dtype dtype;

    /* Path i takes draw i / paths_per_draw of ranges and arrays. 0 is 1, or 2 if antithetic. */
    int64_t paths_per_draw;
    bool antithetic; /* paths 2q and 2q + 1 have opposite noise and the same parameters */

    /* At most one of these three. */
    int64_t every;       /* keep each such step, which must divide `steps` */
    const double *times; /* keep these, which rise and lie on the grid */
    size_t time_count;
    int64_t events; /* give so many event times, not values on the grid; NaN past the horizon */

    const char *components; /* names between commas; NULL for the model's own */
    bool noise;             /* add the noises that drive the model, as the last components */

    /* A model of your own (docs/own-models.md), in place of `model`: the HST_MODEL of a Stage C
     * file or of a string, built with these options, which may be NULL. */
    const char *model_file;
    const char *model_source;
    const hst_program_options *model_options;

    /* Several models (docs/datasets.md), in place of one and its parameters. Each path takes one of
     * them, whose index is its first label. Of a member, only the model, its parameters and its
     * components are read. It keeps its first component unless they are named, there or here. */
    const struct hst_simulation_options *const *mix;
    size_t mix_count;          /* up to HST_MAX_MIX_MEMBERS */
    const double *mix_weights; /* one for each member, in proportion; NULL for equal ones */

    /* Unless it is 0, each component of each path is given the mean 0 and the deviation 1. */
    int64_t standardize;
} hst_simulation_options;

typedef struct hst_simulation hst_simulation;

/* Plans a simulation: checks the parameters, works out tables and compiles what is not cached.
 * Blocking and thread-safe.
 *
 *   device      where the paths are made
 *   options     the model, its parameters and the grid; the plan keeps nothing that it points to
 *   simulation  receives the plan, for hst_simulation_free; NULL after a failure
 *
 * Returns HST_OK, or
 *   HST_INVALID        an option or parameter is refused; the message names it
 *   HST_UNSUPPORTED    the device lacks the precision, or is too small for the kernels
 *   HST_COMPILE_ERROR  a model of your own is not valid Stage C
 * or a failure of memory, of the device, or of hst_program_build for a model of your own. */
HST_API hst_status hst_simulation_create(hst_device *device, const hst_simulation_options *options,
                                         hst_simulation **simulation, hst_error *error);

/* What it points to lasts as long as the plan. */
typedef struct hst_simulation_info {
    size_t size; /* set to sizeof(hst_simulation_info) before the call */
    const hst_model_info *model;
    int64_t length; /* values in one component of a path */
    size_t component_count;
    const char *const *components;
    /* The parameters that are drawn or are arrays, in the order given. A mix has "model" first. */
    size_t label_count;
    const char *const *labels;
    int64_t paths_per_draw;
    int64_t draw_count; /* the length of the shortest array, or 0 with no array */
} hst_simulation_info;

/* Gives the shape of a plan's output, and the names of its components and labels. Thread-safe.
 *
 *   simulation  the plan
 *   info        is filled in; set its `size` first
 *
 * Returns HST_OK, or HST_INVALID for a NULL argument or a wrong size. */
HST_API hst_status hst_simulation_describe(const hst_simulation *simulation,
                                           hst_simulation_info *info, hst_error *error);

/* Gives the time of one of a path's values. A noise's is the end of its step. Thread-safe.
 *
 *   simulation  the plan
 *   index       the value's position along the output's last axis
 *
 * Returns the time, or NaN if `index` is outside the path or the plan lists events. */
HST_API double hst_simulation_time(const hst_simulation *simulation, int64_t index);

/* Makes a batch of paths. A path depends on the plan, the seed and its index alone
 * (docs/randomness.md). Several threads may run one plan at once. On CUDA, large runs of one plan
 * of a fractional model may wait for each other, even on different streams.
 *
 *   simulation  the plan
 *   seed        selects the data set
 *   first_path  row i receives path `first_path + i`
 *   out         has the plan's type and the shape (paths, components, length), with any strides, in
 *               host memory or on the plan's device. With one component it may be (paths, length),
 *               or (length) for one path
 *   stream      the work is queued on it; with NULL it is done when the call returns. The call also
 *               waits if a model of your own keeps a run-time check
 *
 * Returns HST_OK, or
 *   HST_INVALID       `out` does not fit the plan, or a parameter's array has too few draws
 *   HST_DEVICE_FAULT  a check in a model of your own failed. The message has its place, path and
 *                     step, and `out` may hold anything
 * or a failure of memory or of the device. */
HST_API hst_status hst_simulation_run(hst_simulation *simulation, uint64_t seed,
                                      uint64_t first_path, const hst_array *out, hst_stream *stream,
                                      hst_error *error);

/* Gives the exact values that the paths take for parameters that are ranges or arrays.
 *
 *   simulation  the plan
 *   seed        that of the paths
 *   first_draw  row i receives draw `first_draw + i`; path p uses draw p / paths_per_draw
 *   out         has the shape (draws, labels) and lies as for a run. Its type is the plan's, or f32
 *               for f16 and bf16
 *   stream      as for hst_simulation_run
 *
 * Returns HST_OK, HST_INVALID as for a run, or a failure of memory or of the device. */
HST_API hst_status hst_simulation_label(hst_simulation *simulation, uint64_t seed,
                                        uint64_t first_draw, const hst_array *out,
                                        hst_stream *stream, hst_error *error);

/* What may change from one run of a plan to the next. */
typedef struct hst_simulation_inputs {
    size_t size; /* sizeof(hst_simulation_inputs) */
    uint64_t seed;
    uint64_t first_path;

    /* These replace the plan's for this run, in any form that leaves the output's shape as it is.
     * An array's first element belongs to the run's first draw, unless `whole_arrays` is set. Host
     * memory is read before the call returns, and the device's in the order of the stream. */
    const hst_parameter *parameters;
    size_t parameter_count;

    /* Each is NULL or one 64-bit integer, which is added to the seed or to the first path. On the
     * plan's device it is read when the work runs, so a replayed CUDA graph can make new paths. */
    const hst_array *seed_offset;
    const hst_array *path_offset;

    int64_t whole_arrays; /* 1 if the arrays here start at draw 0, as a plan's do */
} hst_simulation_inputs;

/* As hst_simulation_run, with values of its own. The paths are those of a plan that was made with
 * these values. New values compile nothing, though the first run in a new form may, such as with a
 * longer list, a varying Hurst exponent or an offset on the device. With an output of no rows, it
 * only checks the inputs.
 *
 * Given a stream, it does not read real numbers that lie on the plan's device, and does not wait:
 * a path whose values are not valid is NaN. docs/simulation.md lists the few cases that must wait.
 *
 *   simulation  the plan
 *   inputs      the seed, the first path and the values
 *   out         as for hst_simulation_run
 *   stream      as for hst_simulation_run
 *
 * Returns as hst_simulation_run does, or HST_INVALID for a value that is refused. */
HST_API hst_status hst_simulation_run_with(hst_simulation *simulation,
                                           const hst_simulation_inputs *inputs,
                                           const hst_array *out, hst_stream *stream,
                                           hst_error *error);

/* As hst_simulation_label, for the paths of hst_simulation_run_with.
 *
 *   simulation  the plan
 *   inputs      those of the run; row i receives draw `first_path / paths_per_draw + i`
 *   out         has a column for each range and each array with an axis: those of `inputs` in the
 *               order given, then those of the plan that are not replaced
 *   stream      as for hst_simulation_run
 *
 * Returns as hst_simulation_run_with does. */
HST_API hst_status hst_simulation_label_with(hst_simulation *simulation,
                                             const hst_simulation_inputs *inputs,
                                             const hst_array *out, hst_stream *stream,
                                             hst_error *error);

/* Frees a plan. Work that is already queued still completes.
 *
 *   simulation  the plan, or NULL to do nothing */
HST_API void hst_simulation_free(hst_simulation *simulation);

/* Gives the version of the format in docs/randomness.md, which fixes the draws of a seed. Store it
 * beside the seed. Thread-safe. */
HST_API int hst_random_stream_version(void);

/* Frees the plan in the variable `*simulation`, which HST_SCOPED does at the end of its scope. */
static inline void hst_simulation_cleanup(hst_simulation **simulation)
{
    hst_simulation_free(*simulation);
}

HST_END_DECLS

#endif
