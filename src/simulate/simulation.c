/* The public plan: checks arguments, and stages output that a driver cannot reach. */
#include "base/error.h"
#include "device/array.h"
#include "numeric/rows.h"
#include "simulate/model.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

struct hst_simulation {
    hst_device *device;
    hst_driver *driver;
    hst_dtype dtype;
    int64_t length;
};

static hst_status read_grid(const hst_simulation_options *options, hst_grid *grid, hst_error *error)
{
    if (options->steps < 1 || options->steps > HST_MAX_STEPS)
        return HST_FAIL(error, HST_INVALID, "steps is %" PRId64 "; it must be from 1 to %" PRId64,
                        options->steps, HST_MAX_STEPS);
    if (!isfinite(options->horizon) || options->horizon < 0)
        return HST_FAIL(error, HST_INVALID, "horizon is %g; it must be positive and finite",
                        options->horizon);
    *grid = (hst_grid){options->steps, options->horizon > 0 ? options->horizon : 1, options->dtype};
    return hst_check_real_type(options->dtype, error);
}

hst_status hst_simulation_create(hst_device *device, const hst_simulation_options *options,
                                 hst_simulation **simulation, hst_error *error)
{
    if (!simulation)
        return HST_FAIL(error, HST_INVALID, "the place for the simulation is NULL");
    *simulation = NULL;
    if (!device)
        return HST_FAIL(error, HST_INVALID, "the device is NULL");
    hst_simulation_options own;
    const hst_model_info *info = NULL;
    double values[HST_MAX_PARAMETERS];
    hst_grid grid;
    HST_TRY(hst_options_read(options, &own, sizeof own, "hst_simulation_options", error));
    HST_TRY(hst_model_find(own.model, &info, error));
    HST_TRY(hst_model_read_parameters(info, own.parameters, own.parameter_count, values, error));
    HST_TRY(read_grid(&own, &grid, error));

    hst_driver *driver = NULL;
    HST_TRY(((const hst_model *)info)->plan(device, &grid, values, &driver, error));
    *simulation = malloc(sizeof **simulation);
    if (!*simulation) {
        driver->free(driver);
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for a simulation");
    }
    **simulation = (hst_simulation){device, driver, grid.dtype, grid.steps + !info->is_noise};
    return HST_OK;
}

int64_t hst_simulation_length(const hst_simulation *simulation)
{
    return simulation ? simulation->length : 0;
}

static hst_status run_part(hst_simulation *simulation, hst_paths paths, hst_stream *stream,
                           hst_error *error)
{
    hst_array wanted = paths.rows;
    HST_TRY(hst_rows_stage(&wanted, simulation->device, stream, &paths.rows, error));
    hst_status status = hst_array_use(&paths.rows, stream, error);
    if (status == HST_OK)
        status = simulation->driver->run(simulation->driver, &paths, stream, error);
    if (status == HST_OK && !hst_rows_in_reach(&wanted, simulation->device))
        status = hst_array_copy(&wanted, &paths.rows, stream, error);
    hst_rows_release(&wanted, &paths.rows);
    return status;
}

hst_status hst_simulation_run(hst_simulation *simulation, uint64_t seed, uint64_t first_path,
                              const hst_array *out, hst_stream *stream, hst_error *error)
{
    if (!simulation)
        return HST_FAIL(error, HST_INVALID, "the simulation is NULL");
    hst_device *device = simulation->device;
    hst_stream *resolved = NULL;
    hst_array rows;
    HST_TRY(hst_stream_resolve(device, stream, &resolved, error));
    HST_TRY(hst_rows_of_output(out, "the output", device, simulation->dtype, &rows, error));
    if (rows.shape[1] != simulation->length)
        return HST_FAIL(error, HST_INVALID,
                        "the output's rows have %" PRId64 " values, but a path has %" PRId64,
                        rows.shape[1], simulation->length);
    int64_t count = rows.shape[0];
    if (count > 0 && (uint64_t)count - 1 > UINT64_MAX - first_path)
        return HST_FAIL(error, HST_INVALID,
                        "%" PRId64 " paths from path %" PRIu64 " pass the last one, 2^64 - 1",
                        count, first_path);

    int64_t part = hst_rows_in_reach(&rows, device) ? count : hst_rows_a_stage(&rows);
    hst_status status = HST_OK;
    for (int64_t done = 0; done < count && status == HST_OK; done += part) {
        hst_paths paths = {seed, first_path + (uint64_t)done, hst_rows_slice(&rows, done, part)};
        status = run_part(simulation, paths, resolved, error);
    }
    return hst_rows_finish(status, stream, resolved, error);
}

void hst_simulation_free(hst_simulation *simulation)
{
    if (simulation)
        simulation->driver->free(simulation->driver);
    free(simulation);
}
