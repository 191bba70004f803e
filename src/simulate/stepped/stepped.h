/* The stepped driver, which takes a model's steps with a path on each lane or thread. */
#ifndef HST_SIMULATE_STEPPED_STEPPED_H
#define HST_SIMULATE_STEPPED_STEPPED_H

#include "simulate/plan.h"
#include "simulate/stepped/portable/launch.h"

enum {
    HST_STEP_SIDES = 2,
    /* A batch may be cut between a GPU's launches at multiples of this. */
    HST_STEP_SLICE_PATHS = 2048,
};

/* The counts that a GPU's kernel is compiled for. */
typedef struct hst_step_shape {
    int parameters;
    int components;
    int outputs; /* with the driving noises, if any is kept */
    int normals;
    int embedded;
    int order;
    bool compensated;
} hst_step_shape;

typedef struct hst_stepped {
    hst_driver driver;
    const hst_simulation *plan;
    hst_step_shape shape;
    hst_step_launch launch; /* the members that are the same in every launch */
    hst_buffer *reals;
    hst_buffer *integers;
    hst_driver *embedded[HST_MAX_NORMALS];
    hst_variant variant;
    hst_gpu_kernel kernel;
    hst_stream *sides[HST_STEP_SIDES]; /* for overlap.h */
} hst_stepped;

/* One launch. A buffer that the model does not need is NULL. */
typedef struct hst_step_batch {
    hst_step_launch launch;
    const hst_array *rows;
    hst_buffer *drawn;
    hst_buffer *noise;
    hst_buffer *fault; /* for the checks of a user's model */
} hst_step_batch;

/* The embedded noise that one path takes. */
int64_t hst_stepped_noise_bytes(const hst_stepped *self);

/* Makes the noise that the batch's rows `from` up to `to` need, and earlier ones did not. */
hst_status hst_stepped_fill_noise(const hst_stepped *self, const hst_step_batch *batch,
                                  int64_t from, int64_t to, hst_stream *stream, hst_error *error);

hst_status hst_stepped_run_cpu(const hst_stepped *self, const hst_step_batch *batch,
                               hst_stream *stream, hst_error *error);

/* The definitions that stepper.clh is compiled with, and the threads of its blocks. */
int hst_stepped_defines(const char *model, const hst_step_shape *shape, hst_dtype dtype,
                        bool unrolled, char *text, size_t size);
hst_status hst_stepped_build_gpu(hst_stepped *self, bool is_short, hst_error *error);
/* Steps rows `from` up to `to`. The batch's buffers are not marked as used on `stream`. */
hst_status hst_stepped_run_gpu(const hst_stepped *self, const hst_step_batch *batch, int64_t from,
                               int64_t to, hst_stream *stream, hst_error *error);

#endif
