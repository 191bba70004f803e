#include "estimate/gpu/launch.h"

#include "base/error.h"
#include "base/memory.h"
#include "device/array.h"
#include "estimate/gpu/portable/fitter_room.h"
#include "numeric/gpu/kernel.h"

enum {
    /* Whittle's common rows take no more doubles than this, and a team's own no more than the next.
     */
    COMMON_ROW_VALUES = 1 << 24,
    OWN_ROW_VALUES = 1 << 18,
    MAX_OWN_SLOTS = 8,
    JOIN_DOUBLES =
        128, /* of shared memory: one for each thread of OpenCL's, or ten for each warp */
    /* Fewer teams run where their rooms would take more than this, and more than the input. */
    ROOM_BYTES = 1 << 30,
};

typedef struct team_shape {
    int threads;
    int resident; /* teams on a multiprocessor */
    int tile;     /* points of an FFT in shared memory */
    int fast;     /* doubles there, for that tile or anything else */
} team_shape;

int hst_team_threads_on_cpu = 1;

/* It depends on no size, so neither does the order of any sum. */
static team_shape shape_for(const hst_device_limits *limits, bool has_fourier)
{
    if (!limits->is_gpu)
        return (team_shape){hst_team_threads_on_cpu, 1, 256, 576};
    return has_fourier ? (team_shape){128, 5, 1024, 2560} : (team_shape){128, 6, 0, 0};
}

static hst_matrix_place place_of(const hst_array *matrix)
{
    return (hst_matrix_place){hst_element_offset(matrix), matrix->strides[0], matrix->strides[1],
                              matrix->dtype == HST_F32};
}

hst_team_job hst_team_job_start(const hst_array *rows)
{
    return (hst_team_job){
        .launch = {.in = place_of(rows),
                   .series = rows->shape[0],
                   .length = rows->shape[1],
                   .padded = hst_round_up(rows->shape[1] + 8, (int64_t)2 * HST_LINE)}};
}

void hst_team_job_add_fitter(hst_team_job *job, const hst_estimate_options *options,
                             int64_t longest)
{
    hst_team_launch *launch = &job->launch;
    hst_fitter fitter = {.sample.options = *options};
    launch->fits_fgn = options->method != HST_ESTIMATOR_LW;
    int64_t terms =
        hst_fitter_count(&fitter, launch->length, launch->fits_fgn ? 1 : HST_LOCAL_BANDWIDTH_POWER);
    launch->fourier_size = hst_convolution_size(launch->length + terms - 1);
    if (!launch->fits_fgn || HST_WHITTLE_NODES * terms <= COMMON_ROW_VALUES)
        launch->common_length = longest;
    if (launch->skips_missing || launch->common_length == 0)
        launch->own_slots = hst_min(MAX_OWN_SLOTS, hst_max(2, OWN_ROW_VALUES / terms));
    launch->common_room = hst_common_tables(launch, 2);
    job->table_blocks = 2 * (launch->fits_fgn ? HST_TABLE_BLOCKS : 1);
}

static hst_status build(hst_device *device, const hst_team_job *job, team_shape shape,
                        const char *name, hst_gpu_kernel *kernel, hst_error *error)
{
    bool is_cuda = hst_device_limits_of(device)->kind == HST_DEVICE_CUDA;
    size_t bytes = (size_t)(JOIN_DOUBLES + shape.fast) * sizeof(double);
    *kernel = (hst_gpu_kernel){NULL, shape.threads, is_cuda ? bytes : 0};
    return hst_gpu_kernel_build(device, job->source, name, HST_F64, &kernel->kernel, error,
                                "-DTEAM_THREADS=%d -DTEAM_RESIDENT=%d -DTEAM_TILE=%d "
                                "-DTEAM_JOIN_DOUBLES=%d -DTEAM_FAST_DOUBLES=%d",
                                shape.threads, shape.resident, shape.tile, JOIN_DOUBLES,
                                shape.fast);
}

static int64_t count_teams(const hst_device_limits *limits, const hst_team_launch *launch,
                           team_shape shape)
{
    int64_t input = launch->series * launch->length / (launch->in.is_f32 ? 2 : 1);
    int64_t room = hst_min(hst_max(ROOM_BYTES / 8, input), limits->max_buffer_bytes / 8);
    int64_t teams = hst_min(launch->series, (int64_t)limits->multiprocessors * shape.resident);
    return hst_max(1, hst_min(teams, (room - launch->common_room - HST_LINE -
                                      HST_TEAM_SLACK((int64_t)shape.threads)) /
                                         launch->team_room));
}

hst_status hst_team_job_queue(hst_team_job *job, hst_device *device, const hst_array *rows,
                              const hst_array *out, hst_stream *stream, hst_error *error)
{
    const hst_device_limits *limits = hst_device_limits_of(device);
    hst_team_launch *launch = &job->launch;
    launch->out = place_of(out);
    launch->common_room = hst_round_up(launch->common_room, HST_LINE);
    launch->team_room = hst_round_up(launch->team_room + 1, HST_LINE);
    team_shape shape = shape_for(limits, job->table_blocks > 0);
    int64_t teams = count_teams(limits, launch, shape);
    hst_gpu_kernel kernel;
    HST_TRY(build(device, job, shape, "measure_rows", &kernel, error));

    HST_SCOPED(buffer) scratch = NULL;
    const uint32_t taken = 0;
    int64_t doubles = HST_LINE + launch->common_room + teams * launch->team_room +
                      HST_TEAM_SLACK((int64_t)shape.threads);
    HST_TRY(hst_buffer_create(device, doubles * 8, stream, &scratch, error));
    HST_TRY(hst_buffer_fill(scratch, 0, sizeof taken, &taken, sizeof taken, stream, error));
    for (int is_second = 0; job->table_blocks > 0 && is_second < 2; is_second++) {
        hst_gpu_kernel tables;
        const hst_argument arguments[] = {HST_VALUE(*launch), HST_BUFFER(scratch),
                                          HST_VALUE(job->table_blocks), HST_VALUE(is_second)};
        HST_TRY(build(device, job, shape, "make_tables", &tables, error));
        HST_TRY(hst_gpu_kernel_launch(&tables, job->table_blocks, arguments, HST_COUNT(arguments),
                                      stream, error));
    }
    const hst_argument arguments[] = {HST_VALUE(*launch), HST_BUFFER(scratch), HST_MEMORY(rows),
                                      HST_MEMORY(out)};
    HST_TRY(hst_array_use(rows, stream, error));
    HST_TRY(hst_array_use(out, stream, error));
    return hst_gpu_kernel_launch(&kernel, teams, arguments, HST_COUNT(arguments), stream, error);
}
