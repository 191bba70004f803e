/* Flow past a cylinder in a channel, with pictures of the wake: latbol FOLDER [name=value ...]
 *
 * The lattice goes round the stage of latbol.c on the device, and a copy of every so many rounds
 * goes on to be drawn. With diameter=0 the channel is empty and starts at rest, and the flow is
 * compared with Poiseuille's parabola. */
#include "scene_stages.h"

#include <hurstle.h>

#include <errno.h>
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* In cells and steps. The first and the last row are the walls. */
typedef struct channel {
    const char *folder;
    const char *device;
    double width, height, diameter, speed, viscosity, steps, every;
} channel;

static hst_status fail(hst_error *error, hst_status status, const char *what, const char *why)
{
    snprintf(error->message, sizeof error->message, "%.3000s: %s", what, why);
    return status;
}

static double poiseuille(const channel *flow, int64_t y)
{
    double across = ((double)y - 0.5) / (flow->height - 2);
    return 4 * flow->speed * across * (1 - across);
}

/* The cylinder is a little off the axis, so that the wake soon starts to swing. */
static bool is_solid(const channel *flow, int64_t y, int64_t x)
{
    double distance = hypot((double)x - flow->width / 6, (double)y - 0.47 * flow->height);
    return y == 0 || y == (int64_t)flow->height - 1 || distance < flow->diameter / 2;
}

/* It balances the friction of the walls, and a drag coefficient of about 1.4. */
static double driving_force(const channel *flow)
{
    double gap = flow->height - 2;
    double drag = 0.7 * flow->speed * flow->speed * flow->diameter;
    return 8 * flow->viscosity * flow->speed / (gap * gap) + drag / (flow->width * gap);
}

static hst_status first_speeds(void *context, int64_t index, hst_item *item, hst_error *error)
{
    const channel *flow = context;
    if (index > 0) {
        hst_item_end(item);
        return HST_OK;
    }
    int64_t width = (int64_t)flow->width;
    void *data = NULL;
    hst_status status = hst_item_array(item, 0, NULL, &data, error);
    for (int64_t i = 0; status == HST_OK && i < width * (int64_t)flow->height; i++) {
        bool moves = flow->diameter > 0 && !is_solid(flow, i / width, i % width);
        ((float *)data)[i] = moves ? (float)poiseuille(flow, i / width) : 0;
    }
    return status;
}

static hst_status save_frame(void *context, int64_t index, const hst_array *arrays, size_t count,
                             hst_error *error)
{
    (void)count;
    const channel *flow = context;
    int64_t width = (int64_t)flow->width;
    int64_t cells = width * (int64_t)flow->height;
    const float *excess = arrays[0].data;
    const float *speed = excess + cells;
    double gained = 0;
    double worst = 0;
    for (int64_t i = 0; i < cells; i++)
        gained += excess[i];
    for (int64_t i = width; i < cells - width; i++)
        worst = fmax(worst, fabs(speed[i] - poiseuille(flow, i / width)));
    if (!isfinite(gained))
        return fail(error, HST_INVALID, "the flow blew up", "lower speed or raise viscosity");
    double step = fmin((double)(index + 1) * flow->every, flow->steps);
    printf("step %.0f: mass changed by %.1e of itself", step, gained / (double)cells);
    if (flow->diameter == 0)
        printf(", %.3f%% from Poiseuille's profile", 100 * worst / flow->speed);
    putchar('\n');

    char path[4096];
    snprintf(path, sizeof path, "%.4000s/wake_%07.0f.png", flow->folder, step);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .height = (png_uint_32)flow->height,
                       .width = (png_uint_32)width,
                       .format = PNG_FORMAT_RGB};
    if (!png_image_write_to_file(&image, path, 0, arrays[1].data, 0, NULL))
        return fail(error, HST_IO_ERROR, path, image.message);
    return HST_OK;
}

static hst_status read_setting(channel *flow, const char *word, hst_error *error)
{
    const struct {
        const char *prefix;
        double *value, least, most;
        bool is_whole;
    } settings[] = {
        {"width=", &flow->width, 1, 65536, true},
        {"height=", &flow->height, 3, 65536, true},
        {"diameter=", &flow->diameter, 0, 65536, false},
        {"speed=", &flow->speed, 1e-6, 0.5, false},
        {"viscosity=", &flow->viscosity, 1e-6, 10, false},
        {"steps=", &flow->steps, 1, 1e15, true},
        {"every=", &flow->every, 1, 1e15, true},
    };
    if (strncmp(word, "device=", strlen("device=")) == 0) {
        flow->device = word + strlen("device=");
        return HST_OK;
    }
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        size_t length = strlen(settings[i].prefix);
        if (strncmp(word, settings[i].prefix, length) != 0)
            continue;
        char *end = NULL;
        double value = *settings[i].value = strtod(word + length, &end);
        if (end > word + length && !*end && value >= settings[i].least &&
            value <= settings[i].most && (!settings[i].is_whole || value == floor(value)))
            return HST_OK;
        char why[80];
        snprintf(why, sizeof why, "it must be a %snumber from %g to %g",
                 settings[i].is_whole ? "whole " : "", settings[i].least, settings[i].most);
        return fail(error, HST_INVALID, word, why);
    }
    return fail(error, HST_INVALID, word, "no such setting; run latbol alone to list them");
}

static hst_status add_stage(hst_pipeline *pipeline, const hst_program *program, const char *name,
                            const hst_parameter *bindings, size_t count, hst_error *error)
{
    const hst_stage *stage = NULL;
    hst_status status = hst_program_stage(program, name, &stage, error);
    return status ? status : hst_pipeline_add_stage(pipeline, stage, bindings, count, error);
}

static bool simulate(channel *flow, const hst_array *solid, hst_error *error)
{
    const hst_port speeds = {HST_F32, 2, {solid->shape[0], solid->shape[1]}};
    double scale = flow->diameter > 0 ? flow->diameter / 1.5 : flow->height / 4;
    const hst_parameter fluid[] = {{"omega", .value = 1 / (3 * flow->viscosity + 0.5)},
                                   {"force", .value = driving_force(flow)},
                                   {"solid", .array = solid}};
    const hst_parameter view[] = {{"gain", .value = scale / flow->speed},
                                  {"solid", .array = solid}};
    hst_device *device = NULL;
    HST_SCOPED(program) program = NULL;
    HST_SCOPED(pipeline) pipeline = NULL;
    if (hst_device_open(flow->device, &device, error) ||
        scene_stages_load(device, &program, error) ||
        hst_pipeline_create(device, NULL, &pipeline, error) ||
        hst_pipeline_add_source(pipeline, first_speeds, flow, &speeds, 1, error) ||
        add_stage(pipeline, program, "start", NULL, 0, error) ||
        add_stage(pipeline, program, "advance", fluid, 3, error) ||
        hst_pipeline_feed_back(pipeline, 1, (int64_t)flow->steps, (int64_t)flow->every, error) ||
        add_stage(pipeline, program, "observe", view, 2, error) ||
        hst_pipeline_run(pipeline, save_frame, flow, error))
        return false;
    printf("%.0f million cells a second on %s\n%s",
           1e-6 * flow->width * flow->height * flow->steps / hst_pipeline_seconds(pipeline),
           hst_device_name(device), hst_pipeline_report(pipeline));
    return true;
}

static bool run(channel *flow, char **settings, hst_error *error)
{
    for (; *settings; settings++)
        if (read_setting(flow, *settings, error))
            return false;
    if (mkdir(flow->folder, 0777) != 0 && errno != EEXIST)
        return !fail(error, HST_IO_ERROR, flow->folder, strerror(errno));
    int64_t width = (int64_t)flow->width;
    int64_t height = (int64_t)flow->height;
    uint8_t *cells = malloc((size_t)(width * height));
    if (!cells)
        return !fail(error, HST_OUT_OF_MEMORY, "the lattice", strerror(errno));
    for (int64_t i = 0; i < width * height; i++)
        cells[i] = is_solid(flow, i / width, i % width);
    hst_array solid = hst_array_matrix(cells, NULL, HST_U8, height, width);
    bool is_done = simulate(flow, &solid, error);
    free(cells);
    return is_done;
}

int main(int argc, char **argv)
{
    channel flow = {argv[argc > 1], "auto", 800, 160, 20, 0.1, 0.016, 10000, 1000};
    if (argc < 2 || argv[1][0] == '-') {
        fprintf(stderr,
                "usage: latbol FOLDER [device=%s] [width=%g] [height=%g] [diameter=%g]\n"
                "              [speed=%g] [viscosity=%g] [steps=%g] [every=%g]\n",
                flow.device, flow.width, flow.height, flow.diameter, flow.speed, flow.viscosity,
                flow.steps, flow.every);
        return 2;
    }
    hst_error error;
    if (run(&flow, argv + 2, &error))
        return 0;
    fprintf(stderr, "latbol: %s\n", error.message);
    return 1;
}
