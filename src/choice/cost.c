/* The times are nanoseconds of one of a Xeon's 16 threads, and the speeds an H100's. The sweep's
 * rows for "auto" show whether they still lead to the right device. */
#include "choice/cost.h"

#include "base/size.h"
#include "simulate/model.h"

#include <math.h>
#include <string.h>

typedef struct tier {
    double nanoseconds;
    const char *names; /* with a space on both sides of each */
} tier;

/* For a step in f32. */
static const double usual_step = 5;
static const tier tiers[] = {
    {2.4, " gn wn bm bridge gbm ou ar ma arima "},
    {10, " cfgn cfbm mbm rbergomi heston bates renewal_fou ig hull_white_2f hjm arfima "},
    {20, " rough_heston regime_gbm three_halves double_heston nig stable_sub "},
    {27, " cir jacobi lfsm vg gamma_sub ckls cev "},
    {48, " sabr cgmy cts cir_2f sv_cgmy "},
    {280, " rdts "},
};
static const double f64_over_f32 = 2.1;

static const int64_t usual_window = 300;
static const int64_t longest_cached_window = 1 << 17;

static double step_nanoseconds(const char *name)
{
    size_t length = name ? strlen(name) : 0;
    for (size_t i = 0; length > 0 && i < HST_COUNT(tiers); i++)
        for (const char *at = tiers[i].names + 1; (at = strstr(at, name)); at++)
            if (at[-1] == ' ' && at[length] == ' ')
                return tiers[i].nanoseconds;
    return usual_step;
}

static hst_cost of_simulation(const hst_job *job, double value_bytes)
{
    static const hst_model own = {.info.component_count = 1};
    const hst_model_info *info = NULL;
    if (job->method)
        hst_model_find(job->method, &info, NULL);
    const hst_model *model = info ? (const hst_model *)info : &own;
    double step = step_nanoseconds(job->method);
    double components =
        job->components ? (double)job->components : (double)model->info.component_count;
    hst_cost cost = {
        .seconds = 1e-9 * step * (job->dtype == HST_F64 ? f64_over_f32 : 1),
        .gpu_speed = 1000,
        .out_bytes = value_bytes * (double)job->series * components *
                     (double)(job->kept ? job->kept : job->length),
        /* A thread takes a whole vector of paths, and 256 bytes of them at a time. */
        .cpu_latency = fmin(fmax((double)job->series, 48 / value_bytes), 256 / value_bytes),
        .gpu_latency = model->needs.affine.is_affine ? 0.2
                       : model->needs.has_draws      ? 2.5
                                                     : 35,
    };
    if (model->is_embedding || (model->scans_on_cpu && job->series == 1))
        cost.cpu_latency = 1;
    return cost;
}

static hst_cost of_filter(const hst_job *job, double value_bytes, double bytes)
{
    int64_t window = hst_min(job->window ? job->window : usual_window, job->length);
    hst_cost cost = {3.5e-9, 1000, bytes, bytes, 0, 0};
    if (job->method && strcmp(job->method, "direct") == 0) {
        cost.seconds = 3e-9 + 0.06e-9 * (double)window;
    } else if (window > longest_cached_window) {
        cost.seconds = 45e-9;
    } else if (2 * window > job->length) {
        /* A series is one transform. */
        cost.seconds = 15e-9;
        cost.cpu_latency = 1;
    }
    cost.seconds *= value_bytes / 8;
    return cost;
}

hst_cost hst_cost_of(const hst_job *job)
{
    double value_bytes = (double)hst_dtype_size(job->dtype);
    double bytes = value_bytes * (double)job->series * (double)job->length;
    switch (job->kind) {
    case HST_JOB_SIMULATE:
        return of_simulation(job, value_bytes);
    case HST_JOB_DIFF:
        return of_filter(job, value_bytes, bytes);
    case HST_JOB_STAGE:
        return (hst_cost){0.5e-9 * value_bytes, 500, bytes, bytes, 0, 0};
    case HST_JOB_PIPELINE:
        break;
    }
    return (hst_cost){0.5e-9 * value_bytes, 500, 0, 0, 0, 0};
}
