#include "simulate/sinks/selection.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* How far a time may lie from the grid, in steps. It lets 0.3333333 stand for a third. */
static const double ON_GRID = 1e-3;

const char hst_first_component[] = "the first";

static hst_status mark_time(const hst_setup *setup, double time, int64_t first, int32_t *mark,
                            hst_error *error)
{
    const hst_grid *grid = &setup->grid;
    double step = time / setup->dt;
    if (!(step >= (double)first - ON_GRID && step <= (double)grid->steps + ON_GRID))
        return HST_FAIL(error, HST_INVALID, "the time %.15g is outside the grid, from %g to %g",
                        time, (double)first * setup->dt, grid->horizon);
    if (fabs(step - round(step)) > ON_GRID)
        return HST_FAIL(
            error, HST_INVALID,
            "the time %.15g lies between the grid's %.15g and %.15g; take one of those, "
            "or other steps than %" PRId64,
            time, floor(step) * setup->dt, ceil(step) * setup->dt, grid->steps);
    *mark = (int32_t)round(step);
    return HST_OK;
}

static hst_status read_marks(const hst_simulation_options *options, const hst_setup *setup,
                             hst_selection *selection, hst_error *error)
{
    if (!options->times)
        return HST_FAIL(error, HST_INVALID, "times is NULL, but time_count is %zu",
                        options->time_count);
    int32_t *marks = selection->marks = hst_allocate((int64_t)options->time_count, sizeof *marks);
    if (!marks)
        return HST_FAIL_MEMORY(error, "the times");
    for (size_t i = 0; i < options->time_count; i++) {
        HST_TRY(mark_time(setup, options->times[i], selection->is_noise, &marks[i], error));
        if (i > 0 && marks[i] <= marks[i - 1])
            return HST_FAIL(error, HST_INVALID, "the times must rise, but %.15g follows %.15g",
                            options->times[i], options->times[i - 1]);
        selection->steps = marks[i];
    }
    selection->length = (int64_t)options->time_count;
    return HST_OK;
}

static hst_status read_times(const hst_simulation_options *options, const hst_setup *setup,
                             hst_selection *selection, hst_error *error)
{
    if ((options->every != 0) + (options->time_count != 0) + (options->events != 0) > 1)
        return HST_FAIL(error, HST_INVALID, "give only one of every, the times and events");
    selection->is_noise = setup->model->is_noise || setup->events;
    selection->steps = setup->events ? setup->events : setup->grid.steps;
    selection->every = options->every ? options->every : 1;
    if (selection->every < 1 || selection->steps % selection->every != 0)
        return HST_FAIL(error, HST_INVALID,
                        "every is %" PRId64 "; it must divide the %" PRId64 " steps",
                        selection->every, selection->steps);
    selection->length = selection->steps / selection->every + !selection->is_noise;
    return options->time_count ? read_marks(options, setup, selection, error) : HST_OK;
}

static const char *output_name(const hst_setup *setup, const hst_model_needs *needs, size_t output)
{
    if (output < needs->component_count)
        return needs->components[output];
    const hst_model_info *model = setup->model;
    size_t noise = output - needs->component_count;
    return noise < model->noise_count ? model->noises[noise]
                                      : model->extra_noises[noise - model->noise_count];
}

static void keep(const hst_setup *setup, const hst_model_needs *needs, size_t output,
                 hst_selection *selection)
{
    selection->has_noise |= output >= needs->component_count;
    selection->places[output] = (int)selection->component_count;
    selection->components[selection->component_count++] = output_name(setup, needs, output);
}

static hst_status keep_named(const hst_setup *setup, const hst_model_needs *needs, size_t outputs,
                             const char *name, size_t length, hst_selection *selection,
                             hst_error *error)
{
    char known[512] = "";
    for (size_t i = 0; i < outputs; i++) {
        const char *own = output_name(setup, needs, i);
        if (strlen(own) == length && strncmp(own, name, length) == 0) {
            if (selection->places[i] >= 0)
                return HST_FAIL(error, HST_INVALID, "the component %s is named twice", own);
            keep(setup, needs, i, selection);
            return HST_OK;
        }
        size_t used = strlen(known);
        hst_format(known + used, sizeof known - used, "%s%s", i ? ", " : "", own);
    }
    return HST_FAIL(error, HST_INVALID, "%s has no component '%.*s', but %s", setup->model->name,
                    length < 64 ? (int)length : 64, name, known);
}

hst_status hst_selection_read(const hst_simulation_options *options, const hst_setup *setup,
                              const hst_model_needs *needs, hst_selection *selection,
                              hst_error *error)
{
    HST_TRY(read_times(options, setup, selection, error));
    size_t noises = setup->events || needs->lacks_noises ? 0 : setup->model->noise_count;
    size_t outputs = needs->component_count + noises;
    /* A model may use fewer normals than it has names for. */
    size_t extras = setup->model->extra_noise_count ? (size_t)needs->normals - noises : 0;
    if (options->noise && needs->lacks_noises)
        return HST_FAIL(error, HST_INVALID,
                        "with these parameters %s is made without its driving noise",
                        setup->model->name);
    if (options->noise && noises == 0 && extras > 0)
        return HST_FAIL(error, HST_INVALID,
                        "%s gives its Gaussian noises only by name, such as the component %s",
                        setup->model->name, setup->model->extra_noises[0]);
    if (options->noise && noises == 0)
        return HST_FAIL(error, HST_INVALID, "%s%s no Gaussian noise to give", setup->model->name,
                        setup->events ? "'s events have" : " is driven by");
    for (size_t i = 0; i < HST_MAX_OUTPUTS; i++)
        selection->places[i] = -1;
    const char *names =
        options->components == hst_first_component ? needs->components[0] : options->components;
    for (const char *name = names; name;) {
        size_t length = strcspn(name, ",");
        HST_TRY(keep_named(setup, needs, outputs + extras, name, length, selection, error));
        name = name[length] ? name + length + 1 : NULL;
    }
    for (size_t i = 0; i < outputs; i++)
        if (selection->places[i] < 0 &&
            (i < needs->component_count ? !options->components : options->noise))
            keep(setup, needs, i, selection);
    selection->output_count = (int)(selection->has_noise ? outputs : needs->component_count);
    for (size_t i = outputs; i < outputs + extras; i++)
        if (selection->places[i] >= 0)
            selection->output_count = (int)i + 1;
    return HST_OK;
}

int64_t hst_selection_step(const hst_selection *selection, int64_t index)
{
    return selection->marks ? selection->marks[index]
                            : (index + selection->is_noise) * selection->every;
}
