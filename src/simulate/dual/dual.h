/* The stepped driver on dual numbers. It makes a batch's parameters and noise as the plain one
 * does, with the noise's tangents, and hands each step's dual values to a sink. */
#ifndef HST_SIMULATE_DUAL_DUAL_H
#define HST_SIMULATE_DUAL_DUAL_H

#include "simulate/dual/pass.h"
#include "simulate/stepped/stepped.h"

typedef struct hst_dual {
    hst_simulation *plan;
    hst_values *values;
    const hst_dual_pass *pass;
    /* For each copy of the noise, a driver with no kernel of its own. The first has the shape. */
    hst_stepped *drivers[3];
    int64_t noise_tangents[3];
    bool is_kept[3];
} hst_dual;

/* What the sink of sinks/cotangent.clh and sinks/cotangent_lanes.h needs, beside a batch's rows. */
typedef struct hst_dual_sink {
    int64_t column_stride;
    hst_buffer *sums; /* (tangents, paths) */
} hst_dual_sink;

/* Refuses a plan whose device or output has no dual steps. */
hst_status hst_dual_check(const hst_simulation *plan, hst_error *error);

/* `values` have been through hst_dual_prepare. Close it after a failure too. */
hst_status hst_dual_open(hst_simulation *plan, hst_values *values, const hst_dual_pass *pass,
                         hst_dual *dual, hst_error *error);
void hst_dual_close(hst_dual *dual);

/* The most paths in a batch, which bounds its scratch memory. */
int64_t hst_dual_paths_at_once(const hst_dual *dual);

/* Queues a batch on a resolved stream. */
hst_status hst_dual_run(const hst_dual *dual, const hst_paths *paths, const hst_dual_sink *sink,
                        hst_stream *stream, hst_error *error);

hst_status hst_dual_run_cpu(const hst_dual *dual, const hst_step_batch *batch,
                            const hst_dual_sink *sink, hst_stream *stream, hst_error *error);
hst_status hst_dual_run_gpu(const hst_dual *dual, const hst_step_batch *batch,
                            const hst_dual_sink *sink, hst_stream *stream, hst_error *error);

/* Whether the library has this built-in model's dual steps for the CPU. */
bool hst_dual_has_cpu_steps(const hst_model *model);

/* The definitions that kernels.clh is compiled with. */
void hst_dual_defines(const hst_dual *dual, bool scans, char *text, size_t size);

#endif
