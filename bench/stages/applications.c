/* sobel and latbol, generated and hand-written, with the data already on the device. */
#include "harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _OPENMP
#define OPENMP(name) &name##_openmp
#else
#define OPENMP(name) NULL
#endif
#ifdef HAS_CUDA
#define CUDA(name) &name##_cuda
#else
#define CUDA(name) NULL
#endif
#ifdef HAS_OPENCL
#define OPENCL(name) &name##_opencl
#else
#define OPENCL(name) NULL
#endif

/* Two, so that a result has been an input. */
enum { CHECKED_TIMES = 2 };

typedef struct application {
    const char *name;
    const version *sequential;
    const version *generated;
    const version *by_hand[3]; /* by hst_device_kind */
    job task;
    size_t result_bytes;
    int cell_bytes; /* that must be read and written */
    bool is_real;   /* rivals may round otherwise */
    void *expected;
    void *found;
} application;

static const char *const hand_names[] = {"OpenMP", "CUDA", "OpenCL"};

static bool is_right(const application *app)
{
    if (!app->is_real)
        return memcmp(app->found, app->expected, app->result_bytes) == 0;
    const float *found = app->found;
    const float *expected = app->expected;
    size_t wrong = 0;
    for (size_t i = 0; i < app->result_bytes / sizeof(float); i++)
        wrong += !(fabsf(found[i] - expected[i]) < 1e-7f);
    return wrong == 0;
}

/* Checks the version, prints its row, and gives its bytes a second. */
static double measure(application *app, const version *which, const char *label, double ceiling)
{
    bool is_reference = which == app->sequential;
    which->open(&app->task);
    which->run(CHECKED_TIMES);
    which->close(memset(is_reference ? app->expected : app->found, 0xff, app->result_bytes));
    if (!is_reference && !is_right(app)) {
        fprintf(stderr, "bench_stages: %s, %s gives a wrong result\n", app->name, label);
        exit(EXIT_FAILURE);
    }
    which->open(&app->task);
    double seconds = time_of(which->run);
    which->close(app->found);
    double cells = (double)app->task.height * app->task.width;
    double bandwidth = cells * app->cell_bytes / seconds;
    printf("| %s | %.4g | %.0f | %.1f | %.0f%% |\n", label, 1e3 * seconds, 1e-6 * cells / seconds,
           1e-9 * bandwidth, 100 * bandwidth / ceiling);
    return bandwidth;
}

/* Whether the default build keeps no check, as it would where there is no solver. */
static bool is_proved(const application *app)
{
    char name[80];
    snprintf(name, sizeof name, "examples/%s/%s.c", app->name, app->name);
    const hst_program_options options = {.size = sizeof options, .checks = HST_CHECKS_PROVED};
    HST_SCOPED(program) program = NULL;
    return hst_program_build_file(NULL, project_path(name), &options, &program, NULL) == HST_OK;
}

static void compare_on(application *app, hst_device_kind kind, double ceiling)
{
    const struct {
        hst_checks checks;
        const char *name;
    } modes[] = {{HST_CHECKS_NONE, "checks off"},
                 {HST_CHECKS_UNPROVED, is_proved(app) ? "default (proved)" : "default (unproved)"},
                 {HST_CHECKS_ALL, "checks on"}};
    hst_device *device = devices[kind];
    char label[120];
    double by_hand = NAN;
    app->task.device = hst_device_native(device);
    snprintf(label, sizeof label, "%s, hand-written", hand_names[kind]);
    if (app->by_hand[kind])
        by_hand = measure(app, app->by_hand[kind], label, ceiling);
    app->task.device = device;
    for (int i = 0; i < 3; i++) {
        app->task.checks = modes[i].checks;
        snprintf(label, sizeof label, "hurstle on %s, %s", hst_device_name(device), modes[i].name);
        double ours = measure(app, app->generated, label, ceiling);
        if (modes[i].checks == HST_CHECKS_ALL)
            continue;
        char measure_text[80];
        snprintf(label, sizeof label, "%s, %s", app->name, modes[i].name);
        snprintf(measure_text, sizeof measure_text, "x hand-written %s", hand_names[kind]);
        bar_add(label, device, measure_text, ours / by_hand, 0.95, false);
        if (app->is_real && kind != HST_DEVICE_CPU && modes[i].checks == HST_CHECKS_UNPROVED)
            bar_add(label, device, "x copy bandwidth", ours / ceiling, 0.8, false);
    }
}

static void compare(application *app, const double ceilings[3])
{
    app->expected = allocate(app->result_bytes);
    app->found = allocate(app->result_bytes);
    printf("\n| %s, %d x %d | ms | Million cells/s | GB/s | Of a copy |\n"
           "| --- | --- | --- | --- | --- |\n",
           app->name, app->task.width, app->task.height);
    measure(app, app->sequential, "Sequential C", ceilings[HST_DEVICE_CPU]);
    for (hst_device_kind kind = HST_DEVICE_CPU; kind <= HST_DEVICE_OPENCL; kind++)
        if (devices[kind])
            compare_on(app, kind, ceilings[kind]);
    free(app->expected);
    free(app->found);
}

static void compare_sobel(int side, const double ceilings[3])
{
    size_t pixels = (size_t)side * side;
    uint8_t *rgb = allocate(3 * pixels);
    fill_randomly(rgb, 3 * pixels);
    application sobel = {"sobel",
                         &sobel_sequential,
                         &sobel_hurstle,
                         {OPENMP(sobel), CUDA(sobel), OPENCL(sobel)},
                         .task = {side, side, .input = rgb},
                         .result_bytes = pixels,
                         .cell_bytes = 6};
    compare(&sobel, ceilings);
    free(rgb);
}

/* The height is no power of two, which would put all nine planes in one set of a CPU's cache. */
static void compare_latbol(int side, const double ceilings[3])
{
    int width = side / 2;
    int height = side / 4 + 3;
    size_t cells = (size_t)width * height;
    uint8_t *bytes = allocate(10 * cells);
    float *populations = allocate(9 * cells * sizeof(float));
    fill_randomly(bytes, 10 * cells);
    for (size_t i = 0; i < 9 * cells; i++)
        populations[i] = 1e-4f * (float)(bytes[cells + i] - 64);
    for (size_t i = 0; i < cells; i++)
        bytes[i] = bytes[i] < 4;
    application latbol = {
        "latbol",
        &latbol_sequential,
        &latbol_hurstle,
        {OPENMP(latbol), CUDA(latbol), OPENCL(latbol)},
        .task = {height, width, populations, bytes, .omega = 1.5f, .force = 1e-5f},
        .result_bytes = 9 * cells * sizeof(float),
        .cell_bytes = 73,
        .is_real = true};
    compare(&latbol, ceilings);
    free(populations);
    free(bytes);
}

void compare_applications(int side)
{
    double ceilings[3] = {0};
    puts("\n| Device | Model | A copy, GB/s read and written |\n| --- | --- | --- |");
    for (int kind = 0; kind < 3; kind++) {
        hst_device_info info = {.size = sizeof info};
        if (!devices[kind])
            continue;
        MUST(hst_device_describe(devices[kind], &info, &bench_error));
        ceilings[kind] = copy_bandwidth(devices[kind], INT64_C(8) * side * side);
        printf("| %s | %s, %d units | %.0f |\n", hst_device_name(devices[kind]), info.model,
               info.multiprocessors, 1e-9 * ceilings[kind]);
    }
    compare_sobel(side, ceilings);
    compare_latbol(side, ceilings);
}
