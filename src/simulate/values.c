/* From a run's inputs to its values. Only what depends on a replaced value is worked out again. */
#include "base/error.h"
#include "base/memory.h"
#include "device/array.h"
#include "simulate/mix/mix.h"
#include "simulate/noise/fgn/fgn.h"
#include "simulate/own/own.h"
#include "simulate/parameters/inner.h"
#include "simulate/parameters/portable/draw_group.h"
#include "simulate/plan.h"
#include "simulate/stepped/portable/launch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A plan keeps a table up to this size, to see whether a run's is the same. */
enum { KEPT_TABLE = 4096 };

/* The work of opening a run's values. */
typedef struct opening {
    hst_simulation *plan;
    hst_values *values;
    hst_stream *stream; /* resolved; NULL for a plan's own values */
    bool is_queued;
    bool may_read_device;
    bool must_read_device;
    bool has_unseen;
    bool starts_at_run;                            /* the arrays that are given do */
    const hst_array *in_place[HST_MAX_PARAMETERS]; /* the arrays that the GPU reads as they lie */
} opening;

int hst_values_exponent_label(const hst_values *values)
{
    const hst_setup *setup = values->setup;
    const char *name = values->needs.embedded.exponent;
    return name ? hst_setup_label_of(setup, hst_setup_value(setup, name) - setup->values) : -1;
}

static bool is_replaced(const hst_values *values, int place)
{
    return values->owned.places >> place & 1;
}

static bool lies_on_gpu(const hst_simulation *plan, const hst_array *array)
{
    return array->device == plan->device && !hst_array_on_host(array);
}

static bool suits_gpu(const hst_simulation *plan, const hst_parameter_info *info,
                      const hst_array *array)
{
    bool is_real = array->dtype == HST_F32 ||
                   (array->dtype == HST_F64 && hst_device_limits_of(plan->device)->has_f64);
    bool is_column = array->rank == 1 || (array->rank == 2 && array->shape[1] == 1);
    return info->per_path && is_real && lies_on_gpu(plan, array) &&
           (array->rank == 0 || (is_column && array->shape[0] > 0));
}

/* A list's coefficient stands at 0, which asks for the least burn-in. */
static hst_value unseen_value(const hst_parameter_info *info, const hst_value *planned,
                              const hst_array *array)
{
    double stand_in = planned->form == HST_VALUE_CURVE ? planned->numbers[1] : planned->low;
    if (info->kind == HST_PARAMETER_LIST && hst_value_is_valid(info, 0))
        stand_in = 0;
    return (hst_value){HST_VALUE_RANGE, stand_in, stand_in, .is_scalar = array->rank == 0,
                       .is_unseen = true};
}

static hst_status read_value(opening *self, const hst_parameter *given, int place, hst_error *error)
{
    hst_setup *setup = &self->values->owned.setup;
    const hst_parameter_info *info = setup->model->parameters[place];
    const hst_array *array = given->array;
    hst_value *value = &setup->values[place];
    *value = (hst_value){0};
    self->values->owned.places |= 1U << place;
    HST_TRY(hst_inner_check_replaced(setup, place, error));
    if (!array || hst_array_on_host(array))
        return hst_value_read(info, given, setup->paths_per_draw, value, error);
    HST_TRY(hst_array_check(array, info->name, error));
    self->in_place[place] = suits_gpu(self->plan, info, array) ? array : NULL;
    if (self->in_place[place] && !self->may_read_device) {
        *value = unseen_value(info, &self->plan->setup.values[place], array);
        self->has_unseen = true;
        return HST_OK;
    }
    if (self->is_queued)
        HST_TRY(hst_stream_wait(self->stream, error));
    return hst_value_read(info, given, setup->paths_per_draw, value, error);
}

/* Arrays are checked together, element by element, so the plan's must start where the run's do. */
static void skip_to_run(const hst_values *values, hst_value *value)
{
    uint64_t draw = values->first_path / (uint64_t)values->setup->paths_per_draw;
    int64_t skipped = draw < (uint64_t)value->count ? (int64_t)draw : value->count - 1;
    value->numbers += skipped;
    value->count -= skipped;
}

/* The labels are those given, those left of the plan's, and last the GPU's single numbers. */
static hst_status read_setup(opening *self, const hst_parameter *given, size_t count,
                             hst_error *error)
{
    const hst_setup *planned = &self->plan->setup;
    hst_values *values = self->values;
    hst_setup *setup = &values->owned.setup;
    int places[HST_MAX_PARAMETERS] = {0};
    HST_TRY(hst_setup_check_list(given, count, error));
    *setup = *planned;
    setup->label_count = 0;
    setup->draw_count = 0;
    values->setup = setup;
    for (size_t i = 0; i < count; i++) {
        int place = 0;
        HST_TRY(hst_setup_find(setup->model, given[i].name, values->owned.places, &place, error));
        places[i] = place;
        HST_TRY(read_value(self, &given[i], place, error));
        if (!setup->values[places[i]].is_scalar)
            hst_setup_note(setup, places[i]);
    }
    bool has_arrays = self->starts_at_run && setup->draw_count > 0;
    for (int i = 0; i < planned->label_count; i++) {
        int place = planned->labels[i];
        if (is_replaced(values, place))
            continue;
        if (has_arrays && setup->values[place].form == HST_VALUE_ARRAY)
            skip_to_run(values, &setup->values[place]);
        hst_setup_note(setup, place);
    }
    for (size_t i = 0; i < count; i++)
        if (setup->values[places[i]].is_scalar)
            hst_setup_note(setup, places[i]);
    return HST_OK;
}

static hst_status prepare(const hst_model *model, hst_values *values, hst_error *error)
{
    values->needs = model->needs;
    values->needs.component_count = model->info.component_count;
    values->needs.components = model->info.components;
    hst_status status =
        model->prepare ? model->prepare(values->setup->lows, values->setup, &values->needs, error)
                       : HST_OK;
    if (status == HST_OK && values->setup->inner_count > 0)
        status = hst_inner_add_slopes(values->setup, &values->needs, error);
    values->owned.table = values->needs.table;
    return status;
}

/* Whether `prepare` may use a value that has changed. model.h has the rule. */
static bool must_prepare(const hst_simulation *plan, const hst_values *values)
{
    const hst_model_info *model = plan->setup.model;
    for (size_t i = 0; i < model->parameter_count && plan->model->prepare; i++) {
        const hst_value *planned = &plan->setup.values[i];
        const hst_value *value = &values->setup->values[i];
        bool is_used = !model->parameters[i]->per_path || values->needs.embedded.covariance ||
                       model->parameters[i]->kind == HST_PARAMETER_LIST ||
                       planned->form == HST_VALUE_CURVE || value->form == HST_VALUE_CURVE;
        if (is_used && is_replaced(values, (int)i) && !hst_values_equal(planned, value))
            return true;
    }
    return false;
}

static hst_status prepare_again(const hst_simulation *plan, hst_values *values, hst_error *error)
{
    const hst_model_needs *planned = &plan->values.needs;
    const hst_model_needs *needs = &values->needs;
    HST_TRY(prepare(plan->model, values, error));
    if (needs->component_count != planned->component_count ||
        (plan->selection.has_noise && (needs->lacks_noises || needs->normals != planned->normals)))
        return HST_FAIL(error, HST_INVALID,
                        "with these values %s has other components than its plan; make a new plan",
                        plan->model->info.name);
    bool is_same = needs->table_size == planned->table_size &&
                   (needs->table_size == 0 ||
                    (planned->table && memcmp(needs->table, planned->table,
                                              (size_t)needs->table_size * sizeof(double)) == 0));
    if (!is_same)
        values->reals = NULL;
    return HST_OK;
}

static hst_status check_values(const hst_simulation *plan, hst_values *values, hst_error *error)
{
    if (plan->own)
        return hst_own_check_values(plan->own, &plan->setup, values->setup, values->owned.places,
                                    error);
    if (plan->model->check)
        HST_TRY(hst_setup_check(values->setup, plan->model->check, error));
    return must_prepare(plan, values) ? prepare_again(plan, values, error) : HST_OK;
}

/* Whether the GPU can test all that the host would. */
static bool find_limits(const hst_model *model, hst_values *values)
{
    if (!model->limits)
        return !model->check;
    values->has_limits = model->limits != hst_no_limits;
    memset(values->limits, 0, sizeof values->limits);
    return !values->has_limits || (values->setup->label_count <= GROUP_LABELS &&
                                   model->limits(values->setup, &values->needs, values->limits));
}

/* The end of a parameter's valid numbers, moved towards `inward` if it is left out. */
static double last_valid(double end, bool is_open, double inward, hst_dtype dtype)
{
    if (!is_open)
        return end;
    return dtype == HST_F32 ? nextafterf((float)end, (float)inward) : nextafter(end, inward);
}

static hst_status describe_label(const opening *self, int label, hst_error *error)
{
    hst_values *values = self->values;
    const hst_setup *setup = values->setup;
    int place = setup->labels[label];
    hst_drawn *drawn = &values->drawn[label];
    if (self->stream && !is_replaced(values, place)) {
        *drawn = self->plan->values.drawn[hst_setup_label_of(&self->plan->setup, place)];
        return HST_OK;
    }
    const hst_parameter_info *info = setup->model->parameters[place];
    const hst_value *value = &setup->values[place];
    hst_dtype dtype = setup->grid.dtype;
    *drawn = (hst_drawn){hst_drawn_hash(info->name), value->low, value->high, .law = value->law,
                         .is_of_run = self->starts_at_run};
    HST_TRY(hst_law_check(info->name, value, dtype, error));
    if (value->is_unseen) {
        drawn->low = last_valid(info->lower, info->lower_open, info->upper, dtype);
        drawn->high = last_valid(info->upper, info->upper_open, info->lower, dtype);
        if (label == hst_values_exponent_label(values))
            hst_fgn_narrow_exponent(values, &drawn->low, &drawn->high);
    }
    if (self->in_place[place]) {
        drawn->array = *self->in_place[place];
    } else if (value->numbers) {
        HST_TRY(hst_gpu_send_reals(values->device, value->numbers, value->count, dtype,
                                   self->stream, &values->owned.arrays[label], error));
        drawn->array = hst_buffer_matrix(values->owned.arrays[label], dtype, value->count, 1);
    }
    if (value->is_scalar) {
        drawn->array.shape[0] = INT64_MAX;
        drawn->array.strides[0] = 0;
    }
    drawn->array.rank = 1;
    return HST_OK;
}

static hst_status send_reals(hst_values *values, hst_stream *stream, hst_error *error)
{
    const hst_setup *setup = values->setup;
    const hst_model_needs *needs = &values->needs;
    double *reals = hst_allocate(REALS_TABLE + needs->table_size, sizeof *reals);
    if (!reals)
        return HST_FAIL_MEMORY(error, "a model's table");
    reals[REALS_DT] = setup->dt;
    reals[REALS_ROOT_DT] = sqrt(setup->dt);
    reals[REALS_HORIZON] = setup->grid.horizon;
    if (needs->table)
        memcpy(reals + REALS_TABLE, needs->table, (size_t)needs->table_size * sizeof *reals);
    hst_status status = hst_gpu_send_reals(values->device, reals, REALS_TABLE + needs->table_size,
                                           setup->grid.dtype, stream, &values->owned.reals, error);
    values->reals = values->owned.reals;
    free(reals);
    return status;
}

static hst_status place_on_device(const opening *self, hst_error *error)
{
    hst_values *values = self->values;
    for (int label = 0; label < values->setup->label_count; label++) {
        HST_TRY(describe_label(self, label, error));
        values->may_be_invalid |= values->position && hst_drawn_has_end(&values->drawn[label]);
    }
    values->may_be_invalid |= self->has_unseen;
    if (!values->reals)
        HST_TRY(send_reals(values, self->stream, error));
    bool is_kept = true;
    HST_TRY(hst_simulation_driver(self->plan, values, &values->driver, &is_kept, error));
    values->owned.driver = is_kept ? NULL : values->driver;
    return HST_OK;
}

hst_status hst_values_prepare(hst_simulation *plan, hst_error *error)
{
    plan->values.device = plan->device;
    plan->values.setup = &plan->setup;
    if (plan->model->check)
        HST_TRY(hst_setup_check(&plan->setup, plan->model->check, error));
    return prepare(plan->model, &plan->values, error);
}

hst_status hst_values_plan(hst_simulation *plan, hst_error *error)
{
    hst_values *values = &plan->values;
    if (plan->setup.label_count > 0)
        HST_TRY(hst_drawn_prepare(plan->device, plan->setup.grid.dtype, error));
    HST_TRY(place_on_device(&(opening){.plan = plan, .values = values}, error));
    if (values->needs.table_size > KEPT_TABLE) {
        free(values->owned.table);
        values->owned.table = values->needs.table = NULL;
    }
    return HST_OK;
}

/* Adds an offset that is on the host to `sum`, and leaves `*offset` only if it is on the GPU. */
static hst_status read_offset(const opening *self, const char *role, const hst_array **offset,
                              uint64_t *sum, hst_error *error)
{
    const hst_array *array = *offset;
    if (!array)
        return HST_OK;
    HST_TRY(hst_array_check(array, role, error));
    if ((array->dtype != HST_I64 && array->dtype != HST_U64) || hst_array_count(array) != 1)
        return HST_FAIL(error, HST_INVALID, "%s must be one 64-bit integer", role);
    if (lies_on_gpu(self->plan, array))
        return HST_OK;
    if (!hst_array_on_host(array))
        return HST_FAIL(error, HST_INVALID, "%s is on %s, but the plan is for %s", role,
                        hst_device_name(array->device), hst_device_name(self->plan->device));
    uint64_t number = 0;
    memcpy(&number, (const char *)array->data + array->offset, sizeof number);
    *sum += number;
    *offset = NULL;
    return HST_OK;
}

static hst_status read_position(const opening *self, const hst_simulation_inputs *inputs,
                                hst_error *error)
{
    hst_values *values = self->values;
    const hst_array *seed = inputs->seed_offset;
    const hst_array *path = inputs->path_offset;
    HST_TRY(read_offset(self, "seed_offset", &seed, &values->seed, error));
    HST_TRY(read_offset(self, "path_offset", &path, &values->first_path, error));
    if (!seed && !path)
        return HST_OK;
    return hst_drawn_position(values->device, values->setup->grid.dtype, seed, path, self->stream,
                              &values->position, error);
}

static hst_status replace(opening *self, const hst_parameter *given, size_t count, hst_error *error)
{
    HST_TRY(read_setup(self, given, count, error));
    hst_status status = check_values(self->plan, self->values, error);
    /* A stand-in may be what is refused, so only the true values can say. */
    self->must_read_device =
        self->has_unseen && (status == HST_INVALID ||
                             (status == HST_OK && !find_limits(self->plan->model, self->values)));
    return self->must_read_device ? HST_INVALID : status;
}

static hst_status open_values(opening *self, const hst_simulation_inputs *inputs, hst_error *error)
{
    const hst_simulation *plan = self->plan;
    const hst_values *planned = &plan->values;
    *self->values =
        (hst_values){plan->device,   &plan->setup,         planned->needs,
                     planned->reals, .seed = inputs->seed, .first_path = inputs->first_path};
    self->starts_at_run = !inputs->whole_arrays;
    HST_TRY(read_position(self, inputs, error));
    if (plan->mix)
        return hst_mix_check_parameters(inputs->parameter_count, error);
    hst_status status = HST_OK;
    if (inputs->parameter_count > 0 && plan->own) {
        hst_own_given given = {0};
        status = hst_own_spread_start(plan->own, inputs->parameters, inputs->parameter_count,
                                      &given, error);
        if (status == HST_OK)
            status = replace(self, given.parameters, given.count, error);
        if (status == HST_OK)
            status = place_on_device(self, error);
        hst_own_given_free(&given);
        return status;
    }
    if (inputs->parameter_count > 0)
        HST_TRY(replace(self, inputs->parameters, inputs->parameter_count, error));
    return place_on_device(self, error);
}

hst_status hst_values_open(hst_simulation *plan, const hst_simulation_inputs *inputs,
                           hst_stream *given, hst_stream *resolved, hst_values *values,
                           hst_error *error)
{
    opening self = {plan, values, resolved, .is_queued = given != NULL, .may_read_device = !given};
    hst_status status = open_values(&self, inputs, error);
    if (!self.must_read_device)
        return status;
    hst_values_close(values);
    self = (opening){plan, values, resolved, .is_queued = true, .may_read_device = true};
    return open_values(&self, inputs, error);
}

void hst_values_close(hst_values *values)
{
    if (values->owned.driver)
        values->owned.driver->free(values->owned.driver);
    for (int i = 0; i < HST_MAX_PARAMETERS; i++) {
        if (is_replaced(values, i))
            free(values->owned.setup.values[i].numbers);
        hst_buffer_free(values->owned.arrays[i]);
    }
    free(values->owned.table);
    hst_buffer_free(values->owned.reals);
    hst_buffer_free(values->position);
}
