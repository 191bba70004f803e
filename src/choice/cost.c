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
static const tier model_tiers[] = {
    {2.4, " gn wn bm bridge gbm ou ar ma arima "},
    {10, " cfgn cfbm mbm rbergomi heston bates renewal_fou ig hull_white_2f hjm arfima "},
    {20, " rough_heston regime_gbm three_halves double_heston nig stable_sub "},
    {27, " cir jacobi lfsm vg gamma_sub ckls cev "},
    {48, " sabr cgmy cts cir_2f sv_cgmy "},
    {280, " rdts "},
};
static const double f64_over_f32 = 2.1;

/* The estimators that a GPU has. */
static const tier estimator_tiers[] = {{25, " whittle lw "}, {100, " auto "}};

static double look_up(const tier *tiers, size_t count, const char *name)
{
    size_t length = name ? strlen(name) : 0;
    for (size_t i = 0; length > 0 && i < count; i++)
        for (const char *at = tiers[i].names + 1; (at = strstr(at, name)); at++)
            if (at[-1] == ' ' && at[length] == ' ')
                return tiers[i].nanoseconds;
    return 0;
}

static bool is_method(const hst_job *job, const char *name)
{
    return job->method && strcmp(job->method, name) == 0;
}

static hst_cost of_simulation(const hst_job *job, double value_bytes)
{
    const hst_model_info *info = NULL;
    if (job->method)
        hst_model_find(job->method, &info, NULL);
    double step = look_up(model_tiers, HST_COUNT(model_tiers), job->method);
    int64_t components = job->components ? job->components
                         : info          ? (int64_t)info->component_count
                                         : 1;
    bool is_serial = !info || !((const hst_model *)info)->is_embedding;
    return (hst_cost){
        .seconds =
            1e-9 * (step > 0 ? step : usual_step) * (job->dtype == HST_F64 ? f64_over_f32 : 1),
        .gpu_speed = 1000,
        .bytes = value_bytes * (double)job->series * (double)components *
                 (double)(job->kept ? job->kept : job->length),
        /* A thread takes a whole vector of paths, and up to 32 at a time. */
        .cpu_latency = is_serial ? fmin(fmax((double)job->series, 48 / value_bytes), 32) : 0,
        .gpu_latency = is_serial ? 50 : 0,
    };
}

/* A transform's length follows the window, and slows it once that has left the caches. */
static double filter_nanoseconds(const hst_job *job)
{
    double window = (double)hst_min(job->window ? job->window : 300, job->length);
    if (is_method(job, "direct"))
        return 3 + 0.07 * window;
    return window > 1 << 16 ? 40 : window >= (double)job->length ? 14 : 5;
}

hst_cost hst_cost_of(const hst_job *job)
{
    double value_bytes = (double)hst_dtype_size(job->dtype);
    double bytes = value_bytes * (double)job->series * (double)job->length;
    double estimator = look_up(estimator_tiers, HST_COUNT(estimator_tiers), job->method);
    switch (job->kind) {
    case HST_JOB_SIMULATE:
        return of_simulation(job, value_bytes);
    case HST_JOB_DIFF:
        return (hst_cost){1e-9 * filter_nanoseconds(job) * value_bytes / 8, 1000, 2 * bytes, 0, 0};
    case HST_JOB_INVERSE:
        return (hst_cost){20e-9, 0, 2 * bytes, 1, 0};
    case HST_JOB_UNITROOT:
        return (hst_cost){is_method(job, "kpss") ? 10e-9 : 30e-9, 0, bytes, 1, 1};
    case HST_JOB_ESTIMATE:
        return (hst_cost){1e-9 * estimator, 0, bytes, 1, 1};
    case HST_JOB_ORDER:
        return (hst_cost){1000e-9, 0, bytes, 1, 1};
    case HST_JOB_STAGE:
        return (hst_cost){0.5e-9 * value_bytes, 500, 2 * bytes, 0, 0};
    case HST_JOB_PIPELINE:
        break;
    }
    return (hst_cost){0.5e-9 * value_bytes, 500, 0, 0, 0};
}
