/* The stepped driver, which takes a model's steps with a path on each lane or thread. */
#ifndef HST_SIMULATE_STEPPED_STEPPED_H
#define HST_SIMULATE_STEPPED_STEPPED_H

#include "numeric/cpu/variant.h"
#include "numeric/gpu/kernel.h"
#include "simulate/model.h"
#include "simulate/stepped/portable/launch.h"

enum {
    HST_STEP_SIDES = 2,
    /* A batch may be cut between a GPU's launches at multiples of this. */
    HST_STEP_SLICE_PATHS = 2048,
};

/* How paths are scanned along time (portable/scan.h). */
typedef struct hst_scan_shape {
    int run; /* a GPU thread's steps; 0 if they are not */
    int levels;
    int members; /* at most */
    int segment; /* its steps, or 0 if paths have none */
} hst_scan_shape;

/* The counts that a GPU's kernel is compiled for. */
typedef struct hst_step_shape {
    int parameters;
    int inner; /* how many of those, the last, are ranges inside lists and curves */
    int components;
    int outputs; /* with the driving noises, if any is kept */
    int normals;
    int embedded;
    int order;
    bool compensated;
    bool is_short; /* and so unrolled, on a device that gains by it */
    bool has_draws;
    hst_affine affine;
    hst_scan_shape scan;
    bool positioned; /* see launch_moved */
} hst_step_shape;

typedef struct hst_stepped {
    hst_driver driver;
    const hst_simulation *plan;
    hst_step_shape shape;
    hst_step_launch launch; /* the members that are the same in every launch */
    hst_buffer *integers;
    hst_driver *embedded[HST_MAX_NORMALS];
    hst_variant variant;
    hst_gpu_kernel kernel;
    hst_stream *sides[HST_STEP_SIDES]; /* for overlap.h */
} hst_stepped;

/* One launch. A buffer that the model does not need is NULL. */
typedef struct hst_step_batch {
    hst_step_launch launch;
    const struct hst_values *values;
    const hst_array *rows;
    hst_buffer *drawn;
    hst_buffer *noise;
    hst_buffer *fault;  /* for the checks of a user's model */
    int64_t noise_copy; /* the one that hst_stepped_fill_noise makes */
} hst_step_batch;

/* The most paths in a batch. */
int64_t hst_stepped_paths_at_once(const hst_stepped *self);

/* Makes a batch's parameters, and room for so many copies of its noise. Close it after a failure
 * too, with the status so far. That waits for the checks of a user's model. */
hst_status hst_stepped_open_batch(const hst_stepped *self, const hst_paths *paths, int noise_copies,
                                  hst_step_batch *batch, hst_stream *stream, hst_error *error);
hst_status hst_stepped_close_batch(const hst_stepped *self, hst_step_batch *batch,
                                   hst_status status, hst_stream *stream, hst_error *error);

/* The embedded noise that one path takes. */
int64_t hst_stepped_noise_bytes(const hst_stepped *self);

/* Makes the noise that the batch's rows `from` up to `to` need, and earlier ones did not. */
hst_status hst_stepped_fill_noise(const hst_stepped *self, const hst_step_batch *batch,
                                  int64_t from, int64_t to, hst_stream *stream, hst_error *error);

hst_status hst_stepped_run_cpu(const hst_stepped *self, const hst_step_batch *batch,
                               hst_stream *stream, hst_error *error);

/* It depends on the steps, with the burn-in, and never on the batch. */
hst_scan_shape hst_scan_choose(const hst_step_shape *shape, int64_t steps, hst_dtype dtype,
                               bool on_cpu);

/* The definitions that the model's kernel is compiled with, and the threads of its blocks. */
int hst_stepped_defines(const char *model, const hst_step_shape *shape, hst_dtype dtype, char *text,
                        size_t size);
int hst_scanner_defines(const hst_step_shape *shape, hst_dtype dtype, char *text, size_t size);
hst_status hst_stepped_build_gpu(hst_stepped *self, hst_error *error);
/* Steps rows `from` up to `to`. The batch's buffers are not marked as used on `stream`. */
hst_status hst_stepped_run_gpu(const hst_stepped *self, const hst_step_batch *batch, int64_t from,
                               int64_t to, hst_stream *stream, hst_error *error);
hst_status hst_scanner_run(const hst_stepped *self, const hst_step_batch *batch, int64_t from,
                           int64_t to, hst_stream *stream, hst_error *error);

/* One launch of either kernel. `last` is the scanner's maps or the stepper's fault, or NULL. */
hst_status hst_stepped_launch(const hst_stepped *self, const hst_step_batch *batch,
                              const hst_step_launch *launch, int64_t blocks, hst_buffer *last,
                              hst_stream *stream, hst_error *error);

#endif
