/* Making a plan: from the caller's options to a driver. */
#include "simulate/plan.h"

#include "base/error.h"
#include "numeric/gpu/fft_kernel.h"
#include "numeric/rows.h"
#include "simulate/mix/mix.h"
#include "simulate/noise/fgn/fgn.h"
#include "simulate/own/own.h"
#include "simulate/parameters/inner.h"
#include "simulate/sinks/element.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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

bool hst_no_limits(const hst_setup *setup, const hst_model_needs *needs, hst_limit *limits)
{
    (void)setup;
    (void)needs;
    (void)limits;
    return true;
}

hst_status hst_needs_add_table(hst_model_needs *needs, int64_t size, hst_error *error)
{
    needs->table = calloc((size_t)size + 1, sizeof *needs->table);
    needs->table_size = size;
    return needs->table ? HST_OK : HST_FAIL_MEMORY(error, "a model's table");
}

bool hst_simulation_needs_steps(const hst_simulation *plan, const hst_values *values)
{
    const hst_selection *kept = &plan->selection;
    return !plan->model->is_embedding || values->needs.embedded.count != 1 || plan->antithetic ||
           kept->marks || kept->every > 1 || kept->has_noise ||
           hst_value_varies(hst_setup_value(values->setup, "sigma"));
}

static hst_driver *find_driver(hst_simulation *plan, const hst_form *form)
{
    for (int i = 0, count = atomic_load(&plan->form_count); i < count; i++)
        if (memcmp(&plan->forms[i].form, form, sizeof *form) == 0)
            return plan->forms[i].driver;
    return NULL;
}

static hst_status add_driver(hst_simulation *plan, const hst_values *values, const hst_form *form,
                             hst_driver **driver, bool *is_kept, hst_error *error)
{
    HST_TRY(form->is_stepped ? hst_stepped_plan(plan, values, driver, error)
                             : hst_fgn_plan(plan->device, values, 0, true, hst_element_type(plan),
                                            driver, error));
    int count = atomic_load(&plan->form_count);
    *is_kept = count < HST_KEPT_FORMS;
    if (*is_kept) {
        plan->forms[count].form = *form;
        plan->forms[count].driver = *driver;
        atomic_store(&plan->form_count, count + 1);
    }
    return HST_OK;
}

hst_status hst_simulation_driver(hst_simulation *plan, const hst_values *values,
                                 hst_driver **driver, bool *is_kept, hst_error *error)
{
    const hst_model_needs *needs = &values->needs;
    const hst_form form = {
        .is_stepped = values->is_dual || hst_simulation_needs_steps(plan, values),
        .is_positioned = values->position != NULL,
        .exponent_varies = (hst_values_exponent_label(values) >= 0) + hst_fgn_blends_once(values),
        .has_covariance = needs->embedded.covariance != NULL,
        .embedding_size = needs->embedded.count > 0 ? hst_fgn_size(values) : 0,
        .burn_in = needs->burn_in,
        .order = needs->order,
        .normals = needs->normals,
        .components = (int64_t)needs->component_count,
        .has_noise_at_start = needs->embedded.at_start,
        .is_short = needs->is_short,
        .scan_levels = needs->affine.is_affine ? needs->affine.levels : -1,
        .dual = values->is_dual + hst_min(values->noise_tangent, HST_TANGENT_COVARIANCE),
    };
    *is_kept = true;
    *driver = find_driver(plan, &form);
    if (*driver)
        return HST_OK;
    hst_lock(&plan->lock);
    *driver = find_driver(plan, &form);
    hst_status status = *driver ? HST_OK : add_driver(plan, values, &form, driver, is_kept, error);
    hst_unlock(&plan->lock);
    return status;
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
    if (!plan->own)
        HST_TRY(hst_inner_split(options, &plan->setup, &plan->inner, error));
    plan->model = (const hst_model *)plan->setup.model;
    HST_TRY(read_draws(options, plan, error));
    HST_TRY(hst_setup_read(&plan->setup, options->parameters, options->parameter_count, error));
    HST_TRY(read_grid(options, &plan->setup, error));
    const hst_setup *setup = &plan->setup;
    for (int i = 0; i < setup->label_count; i++)
        plan->labels[i] = setup->model->parameters[setup->labels[i]]->name;
    HST_TRY(hst_values_prepare(plan, error));
    HST_TRY(hst_selection_read(options, setup, &plan->values.needs, &plan->selection, error));
    if (hst_device_limits_of(plan->device)->kind != HST_DEVICE_CPU)
        HST_TRY(hst_fft_check_device(plan->device, setup->grid.dtype, error));
    return hst_values_plan(plan, error);
}

/* All that comes before the finish works in f32 or f64. */
static hst_status plan_with_finish(hst_simulation_options *options, hst_simulation *plan,
                                   hst_error *error)
{
    hst_finish *finish = &plan->finish;
    *finish = (hst_finish){plan->device, options->dtype, .standardize = options->standardize != 0};
    options->dtype = hst_finish_working_type(options->dtype);
    if (finish->standardize && options->events)
        return HST_FAIL(error, HST_INVALID, "event times cannot be standardized");
    bool is_mix = options->mix || options->mix_count;
    HST_TRY(is_mix ? hst_mix_plan(options, plan, error) : fill_plan(options, plan, error));
    finish->components = (int64_t)plan->selection.component_count;
    finish->length = plan->selection.length;
    return is_mix || hst_needs_finish(plan) ? hst_finish_build(finish, error) : HST_OK;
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
    hst_mutex_init(&plan->lock);
    hst_status status = plan_with_finish(&own, plan, error);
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
    const hst_mix *mix = simulation->mix;
    const hst_simulation_info full = {
        .model = simulation->setup.model,
        .length = simulation->selection.length,
        .component_count = simulation->selection.component_count,
        .components = simulation->selection.components,
        .label_count = (size_t)(mix ? mix->label_count : simulation->setup.label_count),
        .labels = mix ? mix->label_names : simulation->labels,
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
    for (int i = 0; i < simulation->form_count; i++)
        simulation->forms[i].driver->free(simulation->forms[i].driver);
    hst_values_close(&simulation->values);
    free(simulation->selection.marks);
    hst_setup_free(&simulation->setup);
    hst_own_free(simulation->own);
    hst_inner_free(simulation->inner);
    hst_mix_free(simulation->mix);
    free(simulation);
}
