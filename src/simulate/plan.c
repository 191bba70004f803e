/* Making a plan: from the caller's options to a driver. */
#include "simulate/plan.h"

#include "base/error.h"
#include "numeric/gpu/fft_kernel.h"
#include "numeric/rows.h"
#include "simulate/noise/fgn/fgn.h"
#include "simulate/own/own.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static hst_status read_grid(const hst_simulation_options *options, hst_setup *setup,
                            hst_error *error)
{
    if (options->steps < 1 || options->steps > HST_MAX_STEPS)
        return HST_FAIL(error, HST_INVALID, "steps is %" PRId64 "; it must be from 1 to %" PRId64,
                        options->steps, HST_MAX_STEPS);
    if (!isfinite(options->horizon) || options->horizon < 0)
        return HST_FAIL(error, HST_INVALID, "horizon is %g; it must be positive and finite",
                        options->horizon);
    if (options->events < 0 || options->events > HST_MAX_STEPS)
        return HST_FAIL(error, HST_INVALID, "events is %" PRId64 "; it must be from 1 to %" PRId64,
                        options->events, HST_MAX_STEPS);
    if (options->events && !setup->model->has_events)
        return HST_FAIL(error, HST_INVALID, "%s has no event times to give", setup->model->name);
    setup->grid =
        (hst_grid){options->steps, options->horizon > 0 ? options->horizon : 1, options->dtype};
    setup->dt = setup->grid.horizon / (double)options->steps;
    setup->events = options->events;
    return hst_check_real_type(options->dtype, error);
}

static hst_status read_draws(const hst_simulation_options *options, hst_simulation *plan,
                             hst_error *error)
{
    int64_t count = options->paths_per_draw ? options->paths_per_draw : 1 + options->antithetic;
    if (count < 1 || (options->antithetic && count % 2 != 0))
        return HST_FAIL(error, HST_INVALID, "paths per draw is %" PRId64 "; it must be %s", count,
                        count < 1 ? "at least 1"
                                  : "even, since an antithetic pair shares its parameters");
    plan->antithetic = options->antithetic;
    plan->setup.paths_per_draw = count;
    return HST_OK;
}

static hst_status plan_labels(hst_simulation *plan, hst_error *error)
{
    const hst_setup *setup = &plan->setup;
    for (int i = 0; i < setup->label_count; i++) {
        plan->labels[i] = setup->model->parameters[setup->labels[i]]->name;
        HST_TRY(hst_drawn_create(plan->device, setup->grid.dtype, plan->labels[i],
                                 &setup->values[setup->labels[i]], &plan->drawn[i], error));
    }
    return HST_OK;
}

hst_status hst_needs_add_table(hst_model_needs *needs, int64_t size, hst_error *error)
{
    needs->table = calloc((size_t)size + 1, sizeof *needs->table);
    needs->table_size = size;
    return needs->table ? HST_OK : HST_FAIL_MEMORY(error, "a model's table");
}

hst_status hst_embedded_plan(const hst_simulation *plan, const hst_model_needs *needs,
                             int component, double sigma, hst_driver **driver, hst_error *error)
{
    const hst_setup *setup = &plan->setup;
    const hst_embedded *embedded = &needs->embedded;
    hst_fgn noise = {.setup = setup,
                     .embedded = embedded,
                     .values = needs->burn_in + setup->grid.steps + embedded->at_start,
                     .component = component,
                     .sigma = sigma};
    if (embedded->exponent) {
        const hst_value *exponent = hst_setup_value(setup, embedded->exponent);
        int label = hst_simulation_label_of(plan, exponent - setup->values);
        noise.hurst = exponent->low + embedded->shift;
        noise.drawn = label < 0 ? NULL : &plan->drawn[label];
        noise.paths_per_draw = setup->paths_per_draw / (1 + plan->antithetic);
    }
    return hst_fgn_plan(plan->device, &noise, driver, error);
}

static bool needs_steps(const hst_simulation *plan, const hst_model_needs *needs)
{
    const hst_selection *kept = &plan->selection;
    return !plan->model->is_embedding || needs->embedded.count != 1 || plan->antithetic ||
           kept->marks || kept->every > 1 || kept->has_noise ||
           hst_value_varies(hst_setup_value(&plan->setup, "sigma"));
}

static hst_status plan_driver(const hst_simulation_options *options, hst_simulation *plan,
                              hst_model_needs *needs, hst_error *error)
{
    const hst_setup *setup = &plan->setup;
    if (plan->model->check)
        HST_TRY(hst_setup_check(setup, plan->model->check, error));
    if (plan->model->prepare)
        HST_TRY(plan->model->prepare(setup->lows, setup, needs, error));
    HST_TRY(hst_selection_read(options, setup, needs, &plan->selection, error));
    if (hst_device_limits_of(plan->device)->kind != HST_DEVICE_CPU)
        HST_TRY(hst_fft_check_device(plan->device, setup->grid.dtype, error));
    HST_TRY(plan_labels(plan, error));
    if (needs_steps(plan, needs))
        return hst_stepped_plan(plan, needs, &plan->driver, error);
    return hst_embedded_plan(plan, needs, 0, hst_setup_value(setup, "sigma")->low, &plan->driver,
                             error);
}

static hst_status find_model(hst_simulation_options *options, hst_simulation *plan,
                             hst_error *error)
{
    if (!options->model_file && !options->model_source)
        return hst_model_find(options->model, &plan->setup.model, error);
    HST_TRY(hst_own_create(options, &plan->own, error));
    plan->setup.model = &plan->own->model.info;
    return HST_OK;
}

static hst_status fill_plan(hst_simulation_options *options, hst_simulation *plan, hst_error *error)
{
    HST_TRY(find_model(options, plan, error));
    plan->model = (const hst_model *)plan->setup.model;
    HST_TRY(read_draws(options, plan, error));
    HST_TRY(hst_setup_read(&plan->setup, options->parameters, options->parameter_count, error));
    HST_TRY(read_grid(options, &plan->setup, error));
    hst_model_needs needs = plan->model->needs;
    needs.component_count = plan->model->info.component_count;
    needs.components = plan->model->info.components;
    hst_status status = plan_driver(options, plan, &needs, error);
    free(needs.table);
    return status;
}

hst_status hst_simulation_create(hst_device *device, const hst_simulation_options *options,
                                 hst_simulation **simulation, hst_error *error)
{
    if (!simulation)
        return HST_FAIL_NULL(error, "the place for the simulation");
    *simulation = NULL;
    if (!device)
        return HST_FAIL_NULL(error, "the device");
    hst_simulation_options own;
    HST_TRY(hst_options_read(options, &own, sizeof own, "hst_simulation_options", error));
    hst_simulation *plan = calloc(1, sizeof *plan);
    if (!plan)
        return HST_FAIL_MEMORY(error, "a simulation");
    plan->device = device;
    hst_status status = fill_plan(&own, plan, error);
    if (status == HST_OK)
        *simulation = plan;
    else
        hst_simulation_free(plan);
    return status;
}

hst_status hst_simulation_describe(const hst_simulation *simulation, hst_simulation_info *info,
                                   hst_error *error)
{
    if (!simulation)
        return HST_FAIL_NULL(error, "the simulation");
    const hst_simulation_info full = {
        .model = simulation->setup.model,
        .length = simulation->selection.length,
        .component_count = simulation->selection.component_count,
        .components = simulation->selection.components,
        .label_count = (size_t)simulation->setup.label_count,
        .labels = simulation->labels,
        .paths_per_draw = simulation->setup.paths_per_draw,
        .draw_count = simulation->setup.draw_count,
    };
    return hst_info_write(info, &full, sizeof full, "hst_simulation_info", error);
}

double hst_simulation_time(const hst_simulation *simulation, int64_t index)
{
    if (!simulation || simulation->setup.events || index < 0 ||
        index >= simulation->selection.length)
        return NAN;
    const hst_grid *grid = &simulation->setup.grid;
    long double step = (long double)hst_selection_step(&simulation->selection, index);
    return (double)(grid->horizon * step / (long double)grid->steps);
}

void hst_simulation_free(hst_simulation *simulation)
{
    if (!simulation)
        return;
    if (simulation->driver)
        simulation->driver->free(simulation->driver);
    for (int i = 0; i < simulation->setup.label_count; i++)
        hst_drawn_free(&simulation->drawn[i]);
    free(simulation->selection.marks);
    hst_setup_free(&simulation->setup);
    hst_own_free(simulation->own);
    free(simulation);
}
