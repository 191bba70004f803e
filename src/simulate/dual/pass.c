/* A table's tangents are central differences of the model's own `prepare`, in f64, so they are
 * right to about 1e-9, and the model has no second form. */
#include "simulate/dual/pass.h"

#include "base/error.h"
#include "base/memory.h"
#include "numeric/gpu/kernel.h"
#include "simulate/own/own.h"
#include "simulate/parameters/nudge.h"
#include "simulate/stepped/portable/launch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The most tangents times the model's order. A larger state takes minutes to compile for CUDA. A
 * list's tangent is also live in each lag, and so takes registers. */
enum { ORDERS_PER_PASS = 96, LAGS_PER_PASS = 32 };

hst_status hst_direction_check(const hst_simulation *plan, int place, hst_error *error)
{
    const hst_model_info *model = plan->setup.model;
    const hst_parameter_info *info = model->parameters[place];
    if (info->kind == HST_PARAMETER_WHOLE || info->kind == HST_PARAMETER_CHOICE)
        return HST_FAIL(error, HST_INVALID, "%s is not differentiable in %s, which is a %s",
                        model->name, info->name,
                        info->kind == HST_PARAMETER_WHOLE ? "whole number" : "choice");
    if (plan->own)
        return hst_own_check_direction(plan->own, place, error);
    if (info->differentiable)
        return HST_OK;
    return HST_FAIL(error, HST_INVALID,
                    "%s is not differentiable in %s: its steps branch or jump as its parameters "
                    "move, so a derivative along the path may be biased",
                    model->name, info->name);
}

/* The caller frees the table. */
static hst_status tabulate(const hst_model *model, const hst_setup *setup, hst_model_needs *needs,
                           hst_error *error)
{
    *needs = model->needs;
    return model->prepare ? model->prepare(setup->lows, setup, needs, error) : HST_OK;
}

hst_status hst_dual_prepare(const hst_simulation *plan, hst_values *values, uint32_t places,
                            hst_error *error)
{
    values->is_dual = true;
    bool has_lost_lags = false;
    for (size_t i = 0; i < plan->setup.model->parameter_count; i++) {
        const hst_value *value = &values->setup->values[i];
        if (!(places >> i & 1) || plan->setup.model->parameters[i]->kind != HST_PARAMETER_LIST ||
            value->low != 0 || value->high != 0)
            continue;
        if (values->setup != &values->owned.setup)
            values->owned.setup = *values->setup;
        values->setup = &values->owned.setup;
        values->owned.setup.values[i].keeps_lag = has_lost_lags = true;
    }
    if (!has_lost_lags)
        return HST_OK;
    hst_model_needs needs;
    hst_status status = tabulate(plan->model, values->setup, &needs, error);
    free(needs.table);
    values->needs.order = needs.order;
    values->needs.affine = needs.affine;
    values->needs.table_size = needs.table_size;
    values->reals = NULL;
    return status;
}

static bool is_named(const hst_parameter_info *info, const char *name)
{
    return name && strcmp(info->name, name) == 0;
}

static int64_t noise_tangent_of(const hst_values *values, hst_direction direction)
{
    const hst_parameter_info *info = values->setup->model->parameters[direction.place];
    const hst_embedded *embedded = &values->needs.embedded;
    if (is_named(info, embedded->covariance_parameter))
        return HST_TANGENT_COVARIANCE + hst_max(0, direction.number);
    return is_named(info, embedded->exponent) ? HST_TANGENT_EXPONENT : 0;
}

bool hst_dual_pass_add(hst_dual_pass *pass, const hst_values *values, hst_direction direction)
{
    const hst_parameter_info *const *infos = values->setup->model->parameters;
    int64_t noise_tangent = noise_tangent_of(values, direction);
    int lists = infos[direction.place]->kind == HST_PARAMETER_LIST;
    bool is_full = pass->count == HST_MAX_TANGENTS ||
                   (pass->count > 0 && (pass->count + 1) * values->needs.order > ORDERS_PER_PASS);
    for (int i = 0; i < pass->count; i++) {
        lists += infos[pass->directions[i].place]->kind == HST_PARAMETER_LIST;
        is_full |= hst_min(noise_tangent, pass->noise_tangents[i]) >= HST_TANGENT_COVARIANCE;
    }
    if (is_full || (lists > 1 && lists * values->needs.order > LAGS_PER_PASS))
        return false;
    bool moves_table = direction.number >= 0 && values->needs.table_size > 0;
    int at = pass->count++;
    for (; moves_table && at > pass->table_count; at--) {
        pass->directions[at] = pass->directions[at - 1];
        pass->noise_tangents[at] = pass->noise_tangents[at - 1];
    }
    pass->table_count += moves_table;
    pass->directions[at] = direction;
    pass->noise_tangents[at] = noise_tangent;
    return true;
}

static hst_status evaluate_table(const void *model, const hst_setup *setup, double **table,
                                 hst_error *error)
{
    hst_model_needs needs;
    hst_status status = tabulate(model, setup, &needs, error);
    *table = needs.table;
    return status;
}

static void interleave(const double *from, int64_t count, double *to, int64_t stride)
{
    for (int64_t i = 0; i < count; i++)
        to[i * stride] = from[i];
}

/* Fills `sets` of reals, each with `width` numbers for an entry. They come as zeros. */
static hst_status fill_reals(const hst_dual_pass *pass, const hst_model *model,
                             const hst_values *values, int sets, int width, double *reals,
                             hst_error *error)
{
    const hst_setup *setup = values->setup;
    int64_t size = values->needs.table_size;
    double *table = NULL;
    hst_status status = evaluate_table(model, setup, &table, error);
    for (int set = 0; set < sets && status == HST_OK; set++) {
        double *own = reals + set * pass->reals_pitch;
        own[REALS_DT] = setup->dt;
        own[REALS_ROOT_DT] = sqrt(setup->dt);
        own[REALS_HORIZON] = setup->grid.horizon;
        interleave(table, size, own + REALS_TABLE, width);
    }
    for (int i = 0; i < pass->table_count && status == HST_OK; i++) {
        const hst_nudge nudge = {setup, pass->directions[i].place, pass->directions[i].number,
                                 evaluate_table, model};
        status = hst_nudge_slopes(&nudge, size, table, error);
        interleave(table, size, reals + REALS_TABLE + 1 + i * (sets > 1 ? pass->reals_pitch : 1),
                   width);
    }
    free(table);
    return status;
}

hst_status hst_dual_pass_finish(hst_dual_pass *pass, const hst_simulation *plan,
                                const hst_values *values, hst_stream *stream, hst_error *error)
{
    /* A path that is sigma times its noise has a tangent that is sigma times the noise's. */
    for (int i = 0; i < pass->count; i++) {
        pass->has_noise_values |= !plan->model->is_embedding || !pass->noise_tangents[i];
        pass->noise_copies += pass->noise_tangents[i] != 0;
    }
    pass->noise_copies += pass->has_noise_values;

    bool on_cpu = hst_device_limits_of(plan->device)->kind == HST_DEVICE_CPU;
    pass->reals = values->reals;
    if (pass->reals && pass->table_count == 0 && (!on_cpu || values->needs.table_size == 0))
        return HST_OK;
    int sets = on_cpu ? pass->table_count + 1 : 1;
    int width = on_cpu ? 2 : pass->table_count + 1;
    pass->reals_pitch = REALS_TABLE + width * values->needs.table_size;
    double *reals = calloc((size_t)(sets * pass->reals_pitch), sizeof *reals);
    if (!reals)
        return HST_FAIL_MEMORY(error, "a model's table");
    hst_status status = fill_reals(pass, plan->model, values, sets, width, reals, error);
    if (status == HST_OK)
        status = hst_gpu_send_reals(plan->device, reals, sets * pass->reals_pitch,
                                    plan->setup.grid.dtype, stream, &pass->owned_reals, error);
    pass->reals = pass->owned_reals;
    free(reals);
    return status;
}
