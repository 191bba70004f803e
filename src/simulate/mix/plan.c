/* Planning a mix: its weights, its members, and the shape that they must share. */
#include "simulate/mix/mix.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const char hst_source_mix_places[];
extern const char hst_source_mix_labels[];

_Static_assert(MIX_MAX_MEMBERS == HST_MAX_MIX_MEMBERS, "the kernels' limit is the public one");

static hst_status read_weights(const double *weights, hst_mix *mix, hst_error *error)
{
    double sums[MIX_MAX_MEMBERS];
    double total = 0;
    for (int i = 0; i < mix->count; i++) {
        double weight = weights ? weights[i] : 1;
        if (!(weight >= 0))
            return HST_FAIL(error, HST_INVALID,
                            "the weight of the mix's model %d is %g; it must be 0 or more", i,
                            weight);
        sums[i] = total += weight;
    }
    if (total == 0 || isinf(total))
        return HST_FAIL(error, HST_INVALID,
                        "the mix's weights add up to %g; that must be above 0, and finite", total);
    for (int i = 0; i < mix->count; i++)
        mix->ends[i] = (uint64_t)floor(sums[i] / total * 0x1p32 + 0.5);
    return HST_OK;
}

static hst_status plan_member(hst_device *device, const hst_simulation_options *whole,
                              const hst_simulation_options *given, hst_simulation **member,
                              hst_error *error)
{
    hst_simulation_options own;
    HST_TRY(hst_options_read(given, &own, sizeof own, "hst_simulation_options", error));
    if (own.mix || own.mix_count)
        return HST_FAIL(error, HST_INVALID, "it is a mix itself; give its models one by one");
    hst_simulation_options options = *whole;
    options.mix = NULL;
    options.mix_count = 0;
    options.mix_weights = NULL;
    options.standardize = 0;
    options.model = own.model;
    options.model_file = own.model_file;
    options.model_source = own.model_source;
    options.model_options = own.model_options;
    options.parameters = own.parameters;
    options.parameter_count = own.parameter_count;
    options.components = own.components      ? own.components
                         : whole->components ? whole->components
                                             : hst_first_component;
    HST_TRY(hst_simulation_create(device, &options, member, error));
    if ((*member)->setup.draw_count > 0)
        return HST_FAIL(error, HST_INVALID,
                        "a parameter is an array with a number for each draw, which a mix does "
                        "not take; give a range, or a choice among those numbers");
    return HST_OK;
}

static hst_status plan_members(const hst_simulation_options *options, hst_device *device,
                               hst_mix *mix, hst_error *error)
{
    for (int i = 0; i < mix->count; i++) {
        hst_error cause;
        hst_status status = plan_member(device, options, options->mix[i], &mix->members[i], &cause);
        if (status != HST_OK)
            return HST_FAIL(error, status, "in the mix's model %d, %s", i, cause.message);
    }
    return HST_OK;
}

/* Components keep the names that all members give them. */
static hst_status share_components(hst_mix *mix, hst_selection *shared, hst_error *error)
{
    for (int i = 0; i < mix->count; i++) {
        const hst_simulation *first = mix->members[0];
        const hst_selection *kept = &mix->members[i]->selection;
        if (kept->component_count != first->selection.component_count)
            return HST_FAIL(error, HST_INVALID,
                            "a mix's models must give as many components, but %s gives %zu and %s "
                            "%zu; name those to keep",
                            first->setup.model->name, first->selection.component_count,
                            mix->members[i]->setup.model->name, kept->component_count);
        for (size_t k = 0; k < kept->component_count; k++) {
            hst_format(mix->component_names[k], HST_MIX_NAME_SIZE,
                       kept->component_count > 1 ? "x%zu" : "x", k + 1);
            if (i == 0)
                shared->components[k] = kept->components[k];
            else if (strcmp(shared->components[k], kept->components[k]) != 0)
                shared->components[k] = mix->component_names[k];
        }
    }
    return HST_OK;
}

/* Beside a noise, a process drops its value at time 0. The mix then has the noise's times. */
static hst_status share_shape(hst_mix *mix, hst_simulation *plan, hst_error *error)
{
    const hst_simulation *pattern = mix->members[0];
    mix->model = (hst_model_info){.name = "mix",
                                  .family = "mix",
                                  .summary = "several models, by weight",
                                  .formula = "that of each path's model",
                                  .scheme = "that of each path's model",
                                  .exact = true,
                                  .has_events = true,
                                  .components = plan->selection.components,
                                  .revision = 1};
    for (int i = 0; i < mix->count; i++) {
        const hst_model_info *model = mix->members[i]->setup.model;
        pattern = model->is_noise ? mix->members[i] : pattern;
        mix->model.is_noise |= model->is_noise;
        mix->model.exact &= model->exact;
        mix->model.has_events &= model->has_events;
    }
    mix->model.bias = mix->model.exact ? NULL : "that of each path's model";
    mix->model.component_count = pattern->selection.component_count;
    plan->setup.model = &mix->model;
    plan->setup.grid = pattern->setup.grid;
    plan->setup.events = pattern->setup.events;
    plan->setup.paths_per_draw = pattern->setup.paths_per_draw;
    plan->selection = pattern->selection;
    if (plan->selection.marks) {
        plan->selection.marks = hst_allocate(plan->selection.length, sizeof(int32_t));
        if (!plan->selection.marks)
            return HST_FAIL_MEMORY(error, "the times");
        memcpy(plan->selection.marks, pattern->selection.marks,
               (size_t)plan->selection.length * sizeof(int32_t));
    }
    return share_components(mix, &plan->selection, error);
}

/* A path whose steps are taken one by one takes long however few there are, so those start first.
 */
static void order_members(hst_mix *mix)
{
    int count = 0;
    for (int is_serial = 1; is_serial >= 0; is_serial--) {
        for (int i = 0; i < mix->count; i++) {
            const hst_simulation *member = mix->members[i];
            if (is_serial == (hst_simulation_needs_steps(member, &member->values) &&
                              !member->values.needs.affine.is_affine))
                mix->order[count++] = i;
        }
        mix->serial_count = is_serial ? count : mix->serial_count;
    }
}

static hst_status build(hst_mix *mix, hst_device *device, hst_dtype dtype, hst_error *error)
{
    const hst_device_limits *limits = hst_device_limits_of(device);
    HST_TRY(hst_gpu_upload(device, mix->ends, mix->count * (int64_t)sizeof *mix->ends,
                           &mix->device_ends, error));
    if (limits->kind == HST_DEVICE_CPU)
        return HST_OK;
    int threads = (int)hst_min(MIX_BLOCK_DRAWS, limits->max_threads);
    mix->place.threads = mix->label.threads = threads;
    HST_TRY(hst_gpu_kernel_build(device, hst_source_mix_places, "mix_places", dtype,
                                 &mix->place.kernel, error, "-DTHREADS=%d", threads));
    HST_TRY(hst_gpu_kernel_build(device, hst_source_mix_labels, "mix_labels", dtype,
                                 &mix->label.kernel, error, "-DTHREADS=%d", threads));
    bool has_sides = limits->kind == HST_DEVICE_CUDA && mix->count > 1;
    for (int i = 0; has_sides && i < hst_min(mix->count, HST_MIX_SIDES); i++)
        HST_TRY((i < mix->serial_count ? hst_stream_create_urgent
                                       : hst_stream_create)(device, &mix->sides[i], error));
    return HST_OK;
}

hst_status hst_mix_check_parameters(size_t count, hst_error *error)
{
    if (count > 0)
        return HST_FAIL(error, HST_INVALID,
                        "a mix has no parameters of its own; give each to one of its models");
    return HST_OK;
}

static hst_status check_options(const hst_simulation_options *options, hst_error *error)
{
    if (options->mix_count < 1 || options->mix_count > HST_MAX_MIX_MEMBERS)
        return HST_FAIL(error, HST_INVALID, "the mix has %zu models; it must have from 1 to %d",
                        options->mix_count, HST_MAX_MIX_MEMBERS);
    if (!options->mix)
        return HST_FAIL(error, HST_INVALID, "mix is NULL, but mix_count is %zu",
                        options->mix_count);
    if (options->model || options->model_file || options->model_source)
        return HST_FAIL(error, HST_INVALID, "give a model or a mix, not both");
    return hst_mix_check_parameters(options->parameter_count, error);
}

hst_status hst_mix_plan(const hst_simulation_options *options, hst_simulation *plan,
                        hst_error *error)
{
    HST_TRY(check_options(options, error));
    hst_mix *mix = plan->mix = hst_zeroed(1, sizeof *mix, "a mix", error);
    if (!mix)
        return HST_OUT_OF_MEMORY;
    mix->count = (int)options->mix_count;
    HST_TRY(read_weights(options->mix_weights, mix, error));
    HST_TRY(plan_members(options, plan->device, mix, error));
    HST_TRY(share_shape(mix, plan, error));
    HST_TRY(hst_mix_plan_labels(mix, error));
    order_members(mix);
    return build(mix, plan->device, plan->setup.grid.dtype, error);
}

void hst_mix_free(hst_mix *mix)
{
    if (!mix)
        return;
    for (int i = 0; i < mix->count; i++)
        hst_simulation_free(mix->members[i]);
    for (int i = 0; i < HST_MIX_SIDES; i++)
        hst_stream_free(mix->sides[i]);
    hst_buffer_free(mix->device_ends);
    hst_buffer_free(mix->labels);
    hst_buffer_free(mix->numbers);
    free(mix->label_names);
    free(mix);
}
