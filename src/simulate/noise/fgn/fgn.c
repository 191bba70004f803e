/* The driver of an embedded noise: from a run's values to amplitudes, which it hands to the CPU's
 * or a GPU's transform. It keeps the last ones, for a run that can use them again. */
#include "simulate/noise/fgn/fgn.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/thread.h"
#include "device/array.h"
#include "numeric/cpu/job.h"
#include "numeric/rows.h"
#include "simulate/noise/fgn/spectrum.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The amplitudes and the sums inside the transform stay within this factor of a path's scale. */
static const double HEADROOM = 0x1p24;

/* Amplitudes on the device, and all that they depend on. */
typedef struct table {
    hst_shared shared;
    hst_buffer *buffer;
    const hst_stream *pending; /* the one stream that may read them, if they are only queued */
    double hurst;
    double deviation;
    int64_t tangent;
    int first_panel;
    int panels;
    hst_value covariance; /* its parameter */
    double numbers[];
} table;

typedef struct fgn_driver {
    hst_driver driver;
    hst_device *device;
    hst_embedding embedding;
    hst_transform *transform;
    bool is_path;
    hst_mutex lock;
    table *kept;
} fgn_driver;

int64_t hst_fgn_size(const hst_values *values)
{
    const hst_model_needs *needs = &values->needs;
    return hst_fgn_embedding_size(needs->burn_in + values->setup->grid.steps +
                                  needs->embedded.at_start + needs->embedded.padding);
}

bool hst_fgn_blends_once(const hst_values *values)
{
    int label = hst_values_exponent_label(values);
    return label >= 0 && values->setup->values[values->setup->labels[label]].is_scalar &&
           hst_device_limits_of(values->device)->kind != HST_DEVICE_CPU;
}

static hst_status step_deviation(const hst_fgn *noise, double sigma, double hurst,
                                 double *deviation, hst_error *error)
{
    *deviation = sigma;
    if (noise->embedded->covariance)
        return HST_OK;
    const hst_grid *grid = &noise->setup->grid;
    double at_horizon = sigma * pow(grid->horizon, hurst);
    *deviation = at_horizon / pow((double)grid->steps, hurst);
    bool single = grid->dtype == HST_F32;
    double largest = noise->embedded->summed ? at_horizon : *deviation;
    if (largest > (single ? FLT_MAX : DBL_MAX) / HEADROOM ||
        (sigma > 0 && *deviation < (single ? FLT_MIN : DBL_MIN) * HEADROOM))
        return HST_FAIL(error, HST_INVALID,
                        "sigma %g and horizon %g give steps of size %g, too near the limits of %s",
                        sigma, grid->horizon, *deviation, hst_dtype_name(grid->dtype));
    return HST_OK;
}

static void destroy_table(void *context)
{
    hst_buffer_free(((table *)context)->buffer);
    free(context);
}

static void release(table *held)
{
    if (held)
        hst_shared_release(&held->shared);
}

static table *hold_kept(fgn_driver *self)
{
    hst_lock(&self->lock);
    table *held = self->kept;
    if (held)
        atomic_fetch_add(&held->shared.holders, 1);
    hst_unlock(&self->lock);
    return held;
}

static void keep(fgn_driver *self, table *made)
{
    atomic_fetch_add(&made->shared.holders, 1);
    hst_lock(&self->lock);
    table *old = self->kept;
    self->kept = made;
    hst_unlock(&self->lock);
    release(old);
}

/* What a run needs of its table. */
static hst_status describe_need(const fgn_driver *self, const hst_values *values, hst_blend *blend,
                                table *need, hst_error *error)
{
    const hst_setup *setup = values->setup;
    const hst_embedded *embedded = &values->needs.embedded;
    const hst_fgn noise = {setup, embedded, values->noise_tangent};
    need->tangent = noise.tangent;
    *blend = (hst_blend){.terms = self->embedding.terms,
                         .shift = embedded->shift,
                         .sigma = self->is_path ? hst_setup_value(setup, "sigma")->low : 1};
    if (embedded->covariance_parameter)
        need->covariance = *hst_setup_value(setup, embedded->covariance_parameter);
    const hst_value *exponent =
        embedded->exponent ? hst_setup_value(setup, embedded->exponent) : &(const hst_value){0};
    if (!blend->terms) {
        need->hurst = exponent->low + embedded->shift;
        return step_deviation(&noise, blend->sigma, need->hurst, &need->deviation, error);
    }
    double unused = 0;
    HST_TRY(step_deviation(&noise, blend->sigma, exponent->high, &unused, error));
    HST_TRY(step_deviation(&noise, blend->sigma, exponent->low, &unused, error));
    const hst_drawn *drawn = &values->drawn[hst_values_exponent_label(values)];
    blend->log_step = embedded->covariance ? 0 : log(setup->dt);
    HST_TRY(hst_blend_cover(&noise, self->embedding.size, drawn->low, drawn->high, blend, error));
    need->first_panel = blend->first_panel;
    need->panels = blend->panels;
    return HST_OK;
}

static bool is_alike(const table *held, const table *need, const hst_stream *stream)
{
    return held && (!held->pending || held->pending == stream) && held->hurst == need->hurst &&
           held->deviation == need->deviation && held->tangent == need->tangent &&
           hst_values_equal(&held->covariance, &need->covariance);
}

/* Puts a plane of amplitudes, or a panel's planes, on the device. A blend's buffer exists already.
 */
static hst_status send_planes(const fgn_driver *self, const double *amplitudes, hst_stream *stream,
                              int panel, hst_buffer **buffer, hst_error *error)
{
    hst_embedding embedding = self->embedding;
    embedding.amplitudes = amplitudes;
    int64_t planes = hst_max(1, embedding.terms);
    int64_t bytes = planes * embedding.size * (int64_t)hst_dtype_size(embedding.dtype);
    bool on_cpu = !self->transform->order;
    if (on_cpu && !*buffer)
        HST_TRY(hst_buffer_create(self->device, bytes, NULL, buffer, error));
    char *laid_out =
        on_cpu ? (char *)hst_buffer_data(*buffer) + panel * bytes : hst_allocate(bytes, 1);
    if (!laid_out)
        return HST_FAIL_MEMORY(error, "the spectrum");
    for (int64_t plane = 0; plane < planes; plane++)
        self->transform->lay_out(self->transform, &embedding, plane, laid_out);
    if (on_cpu)
        return HST_OK;
    hst_status status = embedding.terms
                            ? hst_buffer_write(*buffer, panel * bytes, laid_out, bytes, NULL, error)
                            : hst_gpu_send(self->device, laid_out, bytes, stream, buffer, error);
    free(laid_out);
    return status;
}

static hst_status fill_fixed(const fgn_driver *self, const hst_fgn *noise, table *made,
                             hst_stream *stream, hst_error *error)
{
    const struct hst_slot_order *order = self->transform->order;
    if (order && !noise->embedded->covariance && !noise->tangent &&
        hst_device_limits_of(self->device)->has_f64)
        return hst_fgn_amplitudes_gpu(self->device, &self->embedding, order, made->hurst,
                                      made->deviation, stream, &made->buffer, error);
    double *amplitudes = NULL;
    hst_status status = hst_fgn_amplitudes(noise, made->hurst, made->deviation,
                                           self->embedding.size, &amplitudes, error);
    if (status == HST_OK)
        status = send_planes(self, amplitudes, stream, 0, &made->buffer, error);
    free(amplitudes);
    return status;
}

/* The panels that `old` has are copied. It may be NULL. */
static hst_status fill_panels(const fgn_driver *self, const hst_fgn *noise, const table *old,
                              table *made, hst_error *error)
{
    const hst_embedding *embedding = &self->embedding;
    int64_t bytes = embedding->terms * embedding->size * (int64_t)hst_dtype_size(embedding->dtype);
    HST_TRY(hst_buffer_create(self->device, made->panels * bytes, NULL, &made->buffer, error));
    if (old)
        HST_TRY(hst_buffer_copy(made->buffer, (old->first_panel - made->first_panel) * bytes,
                                old->buffer, 0, old->panels * bytes, NULL, error));
    double *planes = hst_allocate(embedding->terms * (embedding->size / 2 + 1), sizeof *planes);
    hst_status status = planes ? HST_OK : HST_FAIL_MEMORY(error, "the spectra");
    for (int i = 0; i < made->panels && status == HST_OK; i++) {
        int panel = made->first_panel + i;
        if (old && panel >= old->first_panel && panel < old->first_panel + old->panels)
            continue;
        status = hst_blend_fill(noise, embedding->size, panel, embedding->terms, planes, error);
        if (status == HST_OK)
            status = send_planes(self, planes, NULL, i, &made->buffer, error);
    }
    free(planes);
    return status;
}

static hst_status make_table(fgn_driver *self, const hst_values *values, const table *need,
                             const table *old, hst_stream *stream, table **result, hst_error *error)
{
    size_t list_bytes = (size_t)need->covariance.count * sizeof(double);
    table *made = *result = calloc(1, sizeof *made + list_bytes);
    if (!made)
        return HST_FAIL_MEMORY(error, "the spectrum");
    memcpy(made, need, sizeof *made);
    hst_shared_start(&made->shared, made, destroy_table);
    if (need->covariance.numbers)
        made->covariance.numbers = memcpy(made->numbers, need->covariance.numbers, list_bytes);
    const hst_fgn noise = {values->setup, &values->needs.embedded, need->tangent};
    if (self->embedding.terms) {
        HST_TRY(fill_panels(self, &noise, old, made, error));
    } else {
        made->pending = hst_device_limits_of(self->device)->kind == HST_DEVICE_CPU ? NULL : stream;
        HST_TRY(fill_fixed(self, &noise, made, stream, error));
    }
    keep(self, made);
    return HST_OK;
}

/* The caller releases `held`, also after a failure. With no stream the table is made at once. */
static hst_status find_table(fgn_driver *self, const hst_values *values, hst_stream *stream,
                             hst_blend *blend, table **held, hst_error *error)
{
    table need = {0};
    HST_TRY(describe_need(self, values, blend, &need, error));
    table *old = hold_kept(self);
    bool is_useful = is_alike(old, &need, stream);
    if (is_useful) {
        int end = (int)hst_max(need.first_panel + need.panels, old->first_panel + old->panels);
        need.first_panel = (int)hst_min(need.first_panel, old->first_panel);
        need.panels = end - need.first_panel;
    }
    blend->first_panel = need.first_panel;
    blend->panels = need.panels;
    if (is_useful && need.panels == old->panels) {
        *held = old;
        return HST_OK;
    }
    hst_status status =
        make_table(self, values, &need, is_useful ? old : NULL, stream, held, error);
    release(old);
    return status;
}

/* Whether an exponent that is not valid gives NaN. Steps need a valid noise in its place. */
static bool shows_invalid(const fgn_driver *self, const hst_values *values)
{
    return self->is_path || values->noise_tangent;
}

/* Whether a GPU's transform can take its rows' exponents straight from their array. */
static bool reads_in_place(const fgn_driver *self, const hst_values *values, const hst_drawn *drawn)
{
    if (hst_array_on_host(&drawn->array) || !shows_invalid(self, values) ||
        !hst_drawn_has_end(drawn) || drawn->array.dtype != self->embedding.dtype)
        return false;
    return (drawn->array.strides[0] == 0 || values->setup->paths_per_draw == 1) &&
           (drawn->is_of_run || !values->position);
}

/* The caller frees `made`, also after a failure. */
static hst_status find_exponents(const fgn_driver *self, const hst_paths *paths,
                                 hst_spectrum *spectrum, hst_stream *stream, hst_buffer **made,
                                 hst_error *error)
{
    const hst_values *values = paths->values;
    int label = hst_values_exponent_label(values);
    const hst_drawn *drawn = &values->drawn[label];
    int64_t rows = paths->rows.shape[0];
    spectrum->least = -INFINITY;
    spectrum->most = INFINITY;
    if (reads_in_place(self, values, drawn)) {
        uint64_t first = paths->first_path - (drawn->is_of_run ? values->first_path : 0);
        spectrum->exponents = drawn->array.strides[0]
                                  ? hst_rows_slice(&drawn->array, (int64_t)first, rows)
                                  : drawn->array;
        spectrum->least = drawn->low;
        spectrum->most = drawn->high;
        return hst_array_use(&drawn->array, stream, error);
    }
    hst_draws draws = {paths->seed,
                       paths->first_path,
                       (uint64_t)values->setup->paths_per_draw,
                       rows,
                       .spacing = 1U << paths->pair_shift,
                       .shows_invalid = shows_invalid(self, values)};
    HST_TRY(hst_drawn_make(values, label, 1, draws, stream, made, error));
    spectrum->exponents = hst_buffer_matrix(*made, self->embedding.dtype, rows, 1);
    return HST_OK;
}

static hst_status run_transform(const fgn_driver *self, const hst_paths *paths,
                                hst_spectrum *spectrum, hst_stream *stream, hst_error *error)
{
    const hst_values *values = paths->values;
    HST_SCOPED(buffer) exponents = NULL;
    HST_SCOPED(buffer) blended = NULL;
    if (hst_fgn_blends_once(values)) {
        HST_TRY(hst_blend_gpu(values, &self->embedding, spectrum, shows_invalid(self, values),
                              stream, &blended, error));
        *spectrum = (hst_spectrum){.amplitudes = blended};
    } else if (self->embedding.terms) {
        HST_TRY(find_exponents(self, paths, spectrum, stream, &exponents, error));
    }
    hst_paths own = *paths;
    own.spectrum = spectrum;
    /* With a position, the kernels shift once they have added it. */
    if (!values->position)
        own.first_path >>= paths->pair_shift;
    return self->transform->driver.run(&self->transform->driver, &own, stream, error);
}

static hst_status run(hst_driver *driver, const hst_paths *paths, hst_stream *stream,
                      hst_error *error)
{
    fgn_driver *self = (fgn_driver *)driver;
    hst_spectrum spectrum = {0};
    table *held = NULL;
    hst_status status = find_table(self, paths->values, stream, &spectrum.blend, &held, error);
    if (status == HST_OK) {
        spectrum.amplitudes = held->buffer;
        status = run_transform(self, paths, &spectrum, stream, error);
    }
    release(held);
    return status;
}

static void destroy(hst_driver *driver)
{
    fgn_driver *self = (fgn_driver *)driver;
    if (self->transform)
        self->transform->driver.free(&self->transform->driver);
    release(self->kept);
    free(self);
}

hst_status hst_fgn_plan(hst_device *device, const hst_values *values, int component, bool is_path,
                        hst_dtype written, hst_driver **driver, hst_error *error)
{
    fgn_driver *self = malloc(sizeof *self);
    if (!self)
        return HST_FAIL_MEMORY(error, "a simulation");
    hst_dtype dtype = values->setup->grid.dtype;
    int64_t size = hst_fgn_size(values);
    int terms = hst_values_exponent_label(values) < 0 ? 0 : hst_blend_terms(dtype, size);
    *self = (fgn_driver){
        .driver = {run, destroy},
        .device = device,
        .embedding = {dtype, values->needs.embedded.summed, values->position != NULL, size,
                      component, .terms = terms, .written = written},
        .is_path = is_path,
    };
    hst_mutex_init(&self->lock);
    bool on_cpu = hst_device_limits_of(device)->kind == HST_DEVICE_CPU;
    hst_blend blend;
    table *held = NULL;
    hst_embedding transformed = self->embedding;
    transformed.terms = hst_fgn_blends_once(values) ? 0 : terms;
    /* Values that are refused are so before anything is compiled. */
    hst_status status = describe_need(self, values, &blend, &(table){0}, error);
    if (status == HST_OK)
        status = (on_cpu ? hst_fgn_plan_cpu : hst_fgn_plan_gpu)(device, &transformed,
                                                                &self->transform, error);
    if (status == HST_OK)
        status = find_table(self, values, NULL, &blend, &held, error);
    release(held);
    if (status == HST_OK)
        *driver = &self->driver;
    else
        destroy(&self->driver);
    return status;
}
