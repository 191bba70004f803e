/* The table of models, and looking models and parameters up by name. */
#include "simulate/model.h"

#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const hst_model *const models[] = {&hst_model_fgn, &hst_model_fbm};

const hst_parameter_info hst_parameter_hurst = {
    .name = "hurst",
    .summary = "the Hurst exponent: rough below 1/2, long memory above",
    .default_value = 0.7,
    .lower = 0,
    .upper = 1,
    .lower_open = true,
    .upper_open = true,
};

const hst_parameter_info hst_parameter_sigma = {
    .name = "sigma",
    .summary = "the scale of the noise",
    .default_value = 1,
    .lower = 0,
    .upper = INFINITY,
    .upper_open = true,
};

size_t hst_model_count(void)
{
    return sizeof models / sizeof models[0]; /* NOLINT(bugprone-sizeof-expression) */
}

const hst_model_info *hst_model_at(size_t index)
{
    return index < hst_model_count() ? &models[index]->info : NULL;
}

enum { LIST_SIZE = 1024 };

static void list_append(char list[LIST_SIZE], const char *name)
{
    size_t used = strlen(list);
    snprintf(list + used, LIST_SIZE - used, "%s%s", used ? ", " : "", name);
}

hst_status hst_model_find(const char *name, const hst_model_info **model, hst_error *error)
{
    if (!name || !model)
        return HST_FAIL(error, HST_INVALID, "the model's name, or the place for it, is NULL");
    char known[LIST_SIZE] = "";
    for (size_t i = 0; (*model = hst_model_at(i)); i++) {
        if (strcmp((*model)->name, name) == 0)
            return HST_OK;
        list_append(known, (*model)->name);
    }
    return HST_FAIL(error, HST_INVALID, "there is no model '%s'; the models are %s", name, known);
}

static hst_status find_parameter(const hst_model_info *model, const char *name, size_t *index,
                                 hst_error *error)
{
    if (!name)
        return HST_FAIL(error, HST_INVALID, "a parameter's name is NULL");
    char known[LIST_SIZE] = "";
    for (*index = 0; *index < model->parameter_count; ++*index) {
        if (strcmp(model->parameters[*index]->name, name) == 0)
            return HST_OK;
        list_append(known, model->parameters[*index]->name);
    }
    return HST_FAIL(error, HST_INVALID, "%s has no parameter '%s'; it has %s", model->name, name,
                    known);
}

static hst_status check_range(const hst_parameter_info *info, double value, hst_error *error)
{
    bool above = info->lower_open ? value > info->lower : value >= info->lower;
    bool below = info->upper_open ? value < info->upper : value <= info->upper;
    if (above && below)
        return HST_OK;
    return HST_FAIL(error, HST_INVALID, "%s is %.15g; it must be in %c%g, %g%c", info->name, value,
                    info->lower_open ? '(' : '[', info->lower, info->upper,
                    info->upper_open ? ')' : ']');
}

hst_status hst_model_read_parameters(const hst_model_info *model, const hst_parameter *given,
                                     size_t count, double values[HST_MAX_PARAMETERS],
                                     hst_error *error)
{
    if (count > 0 && !given)
        return HST_FAIL(error, HST_INVALID, "parameters is NULL, but parameter_count is %zu",
                        count);
    bool seen[HST_MAX_PARAMETERS] = {false};
    for (size_t i = 0; i < model->parameter_count; i++)
        values[i] = model->parameters[i]->default_value;
    for (size_t i = 0; i < count; i++) {
        size_t index = 0;
        HST_TRY(find_parameter(model, given[i].name, &index, error));
        if (seen[index])
            return HST_FAIL(error, HST_INVALID, "%s is given twice", given[i].name);
        HST_TRY(check_range(model->parameters[index], given[i].value, error));
        seen[index] = true;
        values[index] = given[i].value;
    }
    return HST_OK;
}
