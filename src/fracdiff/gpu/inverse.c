/* Launching the kernels of diff_inverse_survey.cl and diff_inverse.cl. */
#include "base/error.h"
#include "device/array.h"
#include "fracdiff/gpu/call.h"

extern const char hst_source_diff_inverse[];
extern const char hst_source_diff_inverse_survey[];

enum {
    SURVEY_THREADS = 128,
    SHORT_SERIES = 512,
    THREADS = 32,
    /* Weights that a thread holds. */
    FEW_RESULTS = 3,
    RESULTS = 9,
    /* A GPU sums a window that covers its series directly, and the CPU by FFT. The CPU is faster
     * for series that are this long, and so many times as long as they are many. */
    LONG_SERIES = 16384,
    /* A warp steps a series some forty times as slowly as a core does. */
    FEW_SERIES = 32,
    STEPS_A_SERIES = 256,
};

typedef struct inversion {
    bool reviews;
    int64_t weights; /* in a table */
    hst_buffer *surveys;
} inversion;

bool hst_inverse_suits_gpu(const hst_diff_request *request)
{
    int64_t length = request->start + request->in.shape[1];
    int64_t few = request->window >= length ? length / STEPS_A_SERIES : FEW_SERIES;
    bool is_long = length > LONG_SERIES && request->in.shape[0] < few;
    return hst_gpu_takes(request, true) &&
           (request->gives_nan || !(is_long || hst_array_on_host(&request->in)));
}

static bool has_far_lags(const inversion *job)
{
    return job->weights - 1 > (int64_t)THREADS * RESULTS;
}

static const char *element_of(const hst_diff_request *request)
{
    return request->options.dtype == HST_F32 ? "float" : "double";
}

static hst_inverse_layout layout_of(const hst_gpu_part *part)
{
    const hst_diff_request *request = &part->request;
    const inversion *job = part->context;
    return (hst_inverse_layout){
        .order = hst_order_layout_of(request),
        .in = hst_view_of(&request->in),
        .history = hst_view_of(&request->history),
        .levels = hst_view_of(&request->levels),
        .cotangent = hst_view_of(&request->cotangent),
        .out = hst_view_of(&request->out),
        .history_gradient = hst_view_of(&request->history_gradient),
        .table_stride = hst_orders_vary(request) ? job->weights : 0,
        .first_survey = part->first,
        .start = (int)request->start,
        .length = (int)request->in.shape[1],
        .history_length = (int)request->history.shape[1],
        .missing = (int)request->options.missing,
        .takes_log = request->options.log,
        .reviews = job->reviews,
        .checks = part->checks,
    };
}

#define SERIES_ARGUMENTS(part, layout, job)                                                        \
    HST_VALUE(layout), hst_gpu_memory(part, &(part)->request.orders),                              \
        hst_gpu_memory(part, &(part)->request.windows), hst_gpu_memory(part, &(part)->request.in), \
        hst_gpu_memory(part, &(part)->request.history), HST_BUFFER((job)->surveys),                \
        HST_BUFFER((part)->refused)

static hst_status survey(const hst_gpu_part *part)
{
    const hst_diff_request *request = &part->request;
    const inversion *job = part->context;
    bool is_short = request->start + request->in.shape[1] <= SHORT_SERIES;
    hst_gpu_kernel kernel = {.threads = is_short ? THREADS : SURVEY_THREADS};
    HST_TRY(hst_gpu_kernel_build(request->device, hst_source_diff_inverse_survey,
                                 "diff_inverse_survey", HST_F64, &kernel.kernel, part->error,
                                 "-DTHREADS=%d -DELEMENT=%s", kernel.threads, element_of(request)));
    hst_inverse_layout layout = layout_of(part);
    hst_argument arguments[] = {SERIES_ARGUMENTS(part, layout, job)};
    return hst_gpu_kernel_launch(&kernel, request->in.shape[0], arguments, HST_COUNT(arguments),
                                 part->stream, part->error);
}

static hst_status recur(const hst_gpu_part *part)
{
    const hst_diff_request *request = &part->request;
    const inversion *job = part->context;
    int64_t series = request->in.shape[0];
    hst_gpu_kernel kernel = {.threads = THREADS};
    HST_TRY(hst_gpu_kernel_build(
        request->device, hst_source_diff_inverse, "diff_inverse", HST_F64, &kernel.kernel,
        part->error, "-DELEMENT=%s -DRESULTS=%d -DFAR=%d -DBACKWARD=%d", element_of(request),
        job->weights - 1 <= (int64_t)THREADS * FEW_RESULTS ? FEW_RESULTS : RESULTS,
        has_far_lags(job), hst_is_given(&request->cotangent)));
    SCOPED_TABLES tables = {0};
    HST_SCOPED(buffer) past = NULL;
    HST_TRY(hst_gpu_scratch(part,
                            has_far_lags(job) * series * (request->start + request->in.shape[1]),
                            sizeof(double), &past));
    HST_TRY(hst_gpu_tables_make(part, HST_FOR_INVERSE, job->weights, NULL, NULL, &tables));
    hst_inverse_layout layout = layout_of(part);
    hst_argument arguments[] = {SERIES_ARGUMENTS(part, layout, job),
                                HST_BUFFER(tables.weights),
                                HST_BUFFER(past),
                                hst_gpu_memory(part, &request->levels),
                                hst_gpu_memory(part, &request->cotangent),
                                hst_gpu_memory(part, &request->out),
                                hst_gpu_memory(part, &request->history_gradient)};
    return hst_gpu_kernel_launch(&kernel, series, arguments, HST_COUNT(arguments), part->stream,
                                 part->error);
}

static hst_status survey_and_recur(const hst_gpu_part *part)
{
    HST_TRY(survey(part));
    return recur(part);
}

hst_status hst_inverse_run_on_gpu(const hst_diff_request *request, hst_buffer *surveys,
                                  bool *is_refused, hst_stream *stream, hst_error *error)
{
    int64_t length = request->start + request->in.shape[1];
    int64_t bytes = request->in.shape[0] * (int64_t)sizeof(hst_inverse_survey);
    bool writes = hst_is_given(&request->out);
    HST_SCOPED(buffer) found = NULL;
    HST_TRY(hst_buffer_create(request->device, bytes, stream, &found, error));
    inversion job = {surveys && writes, hst_max(1, hst_min(request->window, length)), found};
    int64_t doubles = has_far_lags(&job) * length + hst_orders_vary(request) * job.weights;
    hst_gpu_job work = {survey, &job, false, true, 0};
    *is_refused = false;
    /* A plan's own run writes nothing if any series is refused. */
    if (!writes || request->kept)
        HST_TRY(hst_gpu_job_run(&work, request, is_refused, stream, error));
    work.work = request->kept ? recur : survey_and_recur;
    work.series_bytes = doubles * (int64_t)sizeof(double);
    if (writes && !*is_refused)
        HST_TRY(hst_gpu_job_run(&work, request, is_refused, stream, error));
    return surveys ? hst_buffer_copy(surveys, 0, found, 0, bytes, stream, error) : HST_OK;
}
