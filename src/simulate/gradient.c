/* The backward pass: checks its arrays, and shares the parameters' numbers out among passes. */
#include "base/error.h"
#include "base/text.h"
#include "device/array.h"
#include "numeric/rows.h"
#include "simulate/block.h"
#include "simulate/sinks/cotangent.h"

#include <hurstle/gradient.h>

#include <inttypes.h>
#include <stdlib.h>

/* Each number costs about as much as making the paths, and a list has no other bound. */
enum { MAX_NUMBERS = 1024 };

struct hst_gradient {
    hst_simulation *plan;
    int count;
    int places[HST_MAX_PARAMETERS];
    uint32_t place_bits;
};

static hst_status find_places(hst_gradient *gradient, const hst_gradient_options *options,
                              hst_error *error)
{
    const hst_simulation *plan = gradient->plan;
    if (!options->parameters || options->parameter_count == 0 ||
        options->parameter_count > HST_MAX_PARAMETERS)
        return HST_FAIL(error, HST_INVALID, "a gradient needs the names of 1 to %d parameters",
                        HST_MAX_PARAMETERS);
    gradient->count = (int)options->parameter_count;
    for (int i = 0; i < gradient->count; i++) {
        if (!options->parameters[i])
            return HST_FAIL_NULL(error, "a parameter's name");
        HST_TRY(hst_setup_find(plan->setup.model, options->parameters[i], gradient->place_bits,
                               &gradient->places[i], error));
        gradient->place_bits |= 1U << gradient->places[i];
        HST_TRY(hst_direction_check(plan, gradient->places[i], error));
    }
    if (hst_device_limits_of(plan->device)->kind == HST_DEVICE_CPU && !plan->own &&
        !hst_dual_has_cpu_steps(plan->model))
        return HST_FAIL(error, HST_UNSUPPORTED,
                        "hurstle was built with no C++ compiler, so it has no gradients of %s on "
                        "the CPU; install g++ and build it again",
                        plan->model->info.name);
    return HST_OK;
}

hst_status hst_gradient_create(hst_simulation *simulation, const hst_gradient_options *options,
                               hst_gradient **gradient, hst_error *error)
{
    if (!gradient)
        return HST_FAIL_NULL(error, "the place for the gradient");
    *gradient = NULL;
    if (!simulation)
        return HST_FAIL_NULL(error, "the simulation");
    hst_gradient_options own;
    HST_TRY(hst_options_read(options, &own, sizeof own, "hst_gradient_options", error));
    HST_TRY(hst_dual_check(simulation, error));
    hst_gradient found = {.plan = simulation};
    HST_TRY(find_places(&found, &own, error));
    *gradient = malloc(sizeof found);
    if (!*gradient)
        return HST_FAIL_MEMORY(error, "a gradient");
    **gradient = found;
    return HST_OK;
}

void hst_gradient_free(hst_gradient *gradient)
{
    free(gradient);
}

/* One run. Its results are matrices, by the parameter's place. */
typedef struct backward {
    const hst_gradient *gradient;
    hst_values values;
    hst_stream *stream;
    hst_array cotangent;
    hst_array given[HST_MAX_PARAMETERS];
    hst_array reached[HST_MAX_PARAMETERS]; /* the same in the device's memory */
    hst_buffer *staged[HST_MAX_PARAMETERS];
} backward;

static bool has_numbers(const hst_value *value)
{
    return value->form == HST_VALUE_LIST || value->form == HST_VALUE_CURVE;
}

static hst_status check_shape(const backward *run, int place, const hst_array *result,
                              const char *role, hst_error *error)
{
    const hst_value *value = &run->values.setup->values[place];
    if (has_numbers(value) && value->count > MAX_NUMBERS)
        return HST_FAIL(error, HST_INVALID, "%s would have %" PRId64 " numbers; the most is %d",
                        role, value->count, MAX_NUMBERS);
    if (value->form == HST_VALUE_CURVE)
        return result->rank == 2 && result->shape[0] == value->count / 2 && result->shape[1] == 2
                   ? HST_OK
                   : HST_FAIL(error, HST_INVALID, "%s must have the shape (%" PRId64 ", 2)", role,
                              value->count / 2);
    int64_t count = result->rank > 1 ? -1 : hst_array_count(result);
    if (value->form == HST_VALUE_LIST)
        return count == value->count
                   ? HST_OK
                   : HST_FAIL(error, HST_INVALID, "%s must have the shape (%" PRId64 ")", role,
                              value->count);
    /* With a position, only the GPU knows where in a draw the run starts. */
    uint64_t first = run->values.position ? 0 : run->values.first_path;
    uint64_t size = (uint64_t)run->values.setup->paths_per_draw;
    uint64_t paths = (uint64_t)run->cotangent.shape[0];
    int64_t draws = paths ? (int64_t)((first + paths - 1) / size - first / size + 1) : 0;
    if (count == 1 || count >= draws)
        return HST_OK;
    return HST_FAIL(error, HST_INVALID,
                    "%s must have one element, or one axis with room for %" PRId64 " draws", role,
                    draws);
}

static hst_status read_result(backward *run, int place, const hst_array *result, hst_error *error)
{
    hst_device *device = run->gradient->plan->device;
    char role[96];
    hst_format(role, sizeof role, "the gradient in %.64s",
               run->values.setup->model->parameters[place]->name);
    HST_TRY(hst_array_check(result, role, error));
    HST_TRY(check_shape(run, place, result, role, error));
    if (result->dtype != HST_F32 && result->dtype != HST_F64)
        return HST_FAIL(error, HST_INVALID, "%s must be f32 or f64", role);
    hst_array array = *result;
    if (array.rank == 0)
        array.shape[0] = array.strides[0] = array.rank = 1;
    hst_array *matrix = &run->given[place];
    HST_TRY(hst_rows_of_output(&array, role, device, array.dtype, matrix, error));
    run->reached[place] = *matrix;
    if (!hst_array_on_host(matrix) || hst_device_limits_of(device)->kind == HST_DEVICE_CPU)
        return HST_OK;
    int64_t bytes = (hst_array_count(matrix) + 1) * (int64_t)hst_dtype_size(array.dtype);
    HST_TRY(hst_buffer_create(device, bytes, run->stream, &run->staged[place], error));
    run->reached[place] =
        hst_buffer_matrix(run->staged[place], array.dtype, matrix->shape[0], matrix->shape[1]);
    return HST_OK;
}

static hst_array result_of(const backward *run, hst_direction direction)
{
    hst_array row = run->reached[direction.place];
    if (direction.number < 0)
        return row;
    int64_t at = direction.number / row.shape[1] * row.strides[0] +
                 direction.number % row.shape[1] * row.strides[1];
    row.offset += at * (int64_t)hst_dtype_size(row.dtype);
    row.shape[0] = row.shape[1] = 1;
    return row;
}

/* It leaves the pass empty. */
static hst_status run_pass(backward *run, hst_dual_pass *pass, hst_error *error)
{
    hst_simulation *plan = run->gradient->plan;
    hst_array results[HST_MAX_TANGENTS];
    for (int i = 0; i < pass->count; i++)
        results[i] = result_of(run, pass->directions[i]);
    hst_dual dual = {0};
    hst_status status = hst_dual_pass_finish(pass, plan, &run->values, run->stream, error);
    if (status == HST_OK)
        status = hst_dual_open(plan, &run->values, pass, &dual, error);
    if (status == HST_OK)
        status = hst_cotangent_contract(&dual, &run->cotangent, results, run->stream, error);
    hst_dual_close(&dual);
    hst_buffer_free(pass->owned_reals);
    *pass = (hst_dual_pass){0};
    return status;
}

static hst_status run_passes(backward *run, hst_error *error)
{
    hst_dual_pass pass = {0};
    for (int i = 0; i < run->gradient->count; i++) {
        int place = run->gradient->places[i];
        const hst_value *value = &run->values.setup->values[place];
        for (int64_t number = 0; number < (has_numbers(value) ? value->count : 1); number++) {
            hst_direction direction = {place, has_numbers(value) ? number : -1};
            while (!hst_dual_pass_add(&pass, &run->values, direction))
                HST_TRY(run_pass(run, &pass, error));
        }
    }
    return pass.count > 0 ? run_pass(run, &pass, error) : HST_OK;
}

static hst_status pull_back(backward *run, const hst_array *cotangent, const hst_array *results,
                            hst_error *error)
{
    const hst_gradient *gradient = run->gradient;
    HST_TRY(hst_block_read(gradient->plan, &run->values, cotangent, "the cotangent", false,
                           &run->cotangent, error));
    for (int i = 0; i < gradient->count; i++)
        HST_TRY(read_result(run, gradient->places[i], &results[i], error));
    HST_TRY(hst_dual_prepare(gradient->plan, &run->values, gradient->place_bits, error));
    HST_TRY(run_passes(run, error));
    for (int place = 0; place < HST_MAX_PARAMETERS; place++)
        if (run->staged[place])
            HST_TRY(hst_array_copy(&run->given[place], &run->reached[place], run->stream, error));
    return HST_OK;
}

hst_status hst_gradient_run(hst_gradient *gradient, const hst_simulation_inputs *inputs,
                            const hst_array *cotangent, const hst_array *results,
                            hst_stream *stream, hst_error *error)
{
    if (!gradient || !results)
        return HST_FAIL_NULL(error, "the gradient, or the place for its results,");
    hst_simulation_inputs own;
    hst_stream *resolved = NULL;
    HST_TRY(hst_options_read(inputs, &own, sizeof own, "hst_simulation_inputs", error));
    HST_TRY(hst_stream_resolve(gradient->plan->device, stream, &resolved, error));
    backward run = {.gradient = gradient, .stream = resolved};
    hst_status status = hst_values_open(gradient->plan, &own, stream, resolved, &run.values, error);
    if (status == HST_OK)
        status = pull_back(&run, cotangent, results, error);
    hst_values_close(&run.values);
    for (int place = 0; place < HST_MAX_PARAMETERS; place++)
        hst_buffer_free(run.staged[place]);
    return hst_rows_finish(status, stream, resolved, error);
}
