#include "simulate/parameters/inner.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 48 };

struct hst_inner {
    hst_model model;
    const hst_parameter_info *infos[HST_MAX_PARAMETERS];
    hst_parameter_info added[HST_MAX_INNER];
    char names[HST_MAX_INNER][NAME_SIZE];
    size_t given_count;
    hst_parameter given[HST_MAX_PARAMETERS + HST_MAX_INNER];
    int text_count;
    char *texts[HST_MAX_PARAMETERS + HST_MAX_INNER];
};

static const char LOG[] = "log:";

static const char *past_law(const char *text)
{
    return strncmp(text, LOG, strlen(LOG)) == 0 ? text + strlen(LOG) : text;
}

static bool has_inner(const hst_parameter_info *info, const hst_parameter *given)
{
    const char *text = given->text;
    if (given->array || !text || !info->per_path || !strstr(text, "..") || strstr(text, "choice:"))
        return false;
    return info->kind == HST_PARAMETER_LIST
               ? strchr(text, ',') != NULL
               : info->kind == HST_PARAMETER_CURVE && strchr(past_law(text), ':');
}

static char *keep_text(hst_inner *self, const char *text, size_t length)
{
    return self->texts[self->text_count++] = strndup(text, length);
}

static hst_status add_range(hst_inner *self, hst_setup *setup, int place, int position,
                            const char *text, size_t length, hst_error *error)
{
    hst_model_info *model = &self->model.info;
    const hst_parameter_info *whole = model->parameters[place];
    int index = setup->inner_count;
    if (index == HST_MAX_INNER || model->parameter_count == HST_MAX_PARAMETERS)
        return HST_FAIL(error, HST_INVALID, "%s takes at most %d ranges inside lists and curves",
                        model->name, index);
    hst_format(self->names[index], NAME_SIZE, "%s[%d]", whole->name, position);
    self->added[index] = *whole;
    self->added[index].name = self->names[index];
    self->added[index].kind = HST_PARAMETER_NUMBER;
    self->added[index].differentiable = false;
    self->infos[model->parameter_count++] = &self->added[index];
    setup->inner[setup->inner_count++] =
        (hst_inner_place){place, whole->kind == HST_PARAMETER_CURVE ? 2 * position + 1 : position};
    hst_parameter *given = &self->given[self->given_count++];
    *given = (hst_parameter){self->names[index], .text = keep_text(self, text, length)};
    return given->text ? HST_OK : HST_FAIL_MEMORY(error, "a parameter");
}

/* The list or curve keeps each range's low end. */
static hst_status split_text(hst_inner *self, hst_setup *setup, int place, hst_parameter *given,
                             hst_error *error)
{
    bool is_curve = self->infos[place]->kind == HST_PARAMETER_CURVE;
    const char *item = given->text;
    char *rest = keep_text(self, item, strlen(item));
    if (!rest)
        return HST_FAIL_MEMORY(error, "a parameter");
    given->text = rest;
    for (int position = 0; item; position++) {
        const char *end = item + strcspn(item, ",");
        const char *colon = is_curve ? memchr(item, ':', (size_t)(end - item)) : NULL;
        const char *value = colon ? colon + 1 : item;
        const char *dots = memmem(value, (size_t)(end - value), "..", 2);
        const char *low = dots ? past_law(value) : value;
        if (dots)
            HST_TRY(add_range(self, setup, place, position, value, (size_t)(end - value), error));
        rest = mempcpy(rest, item, (size_t)(value - item));
        rest = mempcpy(rest, low, (size_t)((dots ? dots : end) - low));
        *rest++ = *end;
        item = *end ? end + 1 : NULL;
    }
    return HST_OK;
}

hst_status hst_inner_split(hst_simulation_options *options, hst_setup *setup, hst_inner **inner,
                           hst_error *error)
{
    const hst_model_info *model = setup->model;
    const hst_parameter *given = options->parameters;
    int places[HST_MAX_PARAMETERS] = {0};
    uint32_t seen = 0;
    bool has_any = false;
    HST_TRY(hst_setup_check_list(given, options->parameter_count, error));
    for (size_t i = 0; i < options->parameter_count; i++) {
        int place = 0;
        HST_TRY(hst_setup_find(model, given[i].name, seen, &place, error));
        seen |= 1U << place;
        places[i] = place;
        has_any |= has_inner(model->parameters[place], &given[i]);
    }
    if (!has_any)
        return HST_OK;
    hst_inner *self = *inner = hst_zeroed(1, sizeof *self, "a model", error);
    if (!self)
        return HST_OUT_OF_MEMORY;
    self->model = *(const hst_model *)model;
    /* A GPU's tests of values do not know these ranges. */
    self->model.limits = NULL;
    self->model.info.parameters = self->infos;
    for (size_t i = 0; i < model->parameter_count; i++)
        self->infos[i] = model->parameters[i];
    for (size_t i = 0; i < options->parameter_count; i++) {
        hst_parameter *own = &self->given[self->given_count++];
        *own = given[i];
        if (has_inner(model->parameters[places[i]], own))
            HST_TRY(split_text(self, setup, places[i], own, error));
    }
    setup->model = &self->model.info;
    options->parameters = self->given;
    options->parameter_count = self->given_count;
    return HST_OK;
}

void hst_inner_free(hst_inner *inner)
{
    for (int i = 0; inner && i < inner->text_count; i++)
        free(inner->texts[i]);
    free(inner);
}

static const hst_value *range_of(const hst_setup *setup, int index)
{
    return &setup->values[(int)setup->model->parameter_count - setup->inner_count + index];
}

/* The table with range `index` at its high end and the others low, or with -1 all in the middle. */
static hst_status table_with(const hst_setup *setup, int index, double **table, hst_error *error)
{
    const hst_model *model = (const hst_model *)setup->model;
    double numbers[HST_MAX_PARAMETERS];
    memcpy(numbers, setup->lows, sizeof numbers);
    for (int i = 0; i < setup->inner_count; i++) {
        const hst_value *range = range_of(setup, i);
        if (i == index || index < 0)
            numbers[range - setup->values] =
                index < 0 ? (range->low + range->high) / 2 : range->high;
    }
    hst_setup trial;
    hst_model_needs needs = model->needs;
    hst_status status = hst_setup_fill_inner(setup, numbers, &trial, error);
    if (status == HST_OK)
        status = model->prepare(numbers, &trial, &needs, error);
    *table = needs.table;
    hst_setup_free_inner(&trial);
    return status;
}

/* Whether the slopes give the table in the middle of the ranges too. */
static bool is_linear(const hst_setup *setup, const double *planes, int64_t size,
                      const double *middle)
{
    for (int64_t at = 0; at < size; at++) {
        double sum = planes[at];
        double scale = fabs(sum);
        for (int i = 0; i < setup->inner_count; i++) {
            const hst_value *range = range_of(setup, i);
            double term = planes[(i + 1) * size + at] * (range->high - range->low) / 2;
            sum += term;
            scale += fabs(term);
        }
        if (fabs(sum - middle[at]) > 1e-7 * scale + 1e-14)
            return false;
    }
    return true;
}

static hst_status fill_slopes(const hst_setup *setup, double *planes, int64_t size,
                              hst_error *error)
{
    double *table = NULL;
    hst_status status = HST_OK;
    for (int i = 0; status == HST_OK && i < setup->inner_count; i++) {
        double width = range_of(setup, i)->high - range_of(setup, i)->low;
        status = table_with(setup, i, &table, error);
        for (int64_t at = 0; status == HST_OK && at < size; at++)
            planes[(i + 1) * size + at] = width > 0 ? (table[at] - planes[at]) / width : 0;
        free(table);
    }
    HST_TRY(status);
    status = table_with(setup, -1, &table, error);
    if (status == HST_OK && !is_linear(setup, planes, size, table))
        status = HST_FAIL(error, HST_INVALID,
                          "%s multiplies these lists, so only one of them may have ranges inside",
                          setup->model->name);
    free(table);
    return status;
}

hst_status hst_inner_add_slopes(const hst_setup *setup, hst_model_needs *needs, hst_error *error)
{
    if (!needs->is_linear)
        return HST_FAIL(error, HST_INVALID, "%s takes no range inside a list or a curve, as in %s",
                        setup->model->name, setup->model->parameters[setup->inner[0].place]->name);
    int64_t size = needs->table_size;
    double *planes = hst_allocate((setup->inner_count + 1) * size, sizeof *planes);
    if (!planes)
        return HST_FAIL_MEMORY(error, "a model's table");
    memcpy(planes, needs->table, (size_t)size * sizeof *planes);
    free(needs->table);
    needs->table = planes;
    needs->table_size *= setup->inner_count + 1;
    HST_TRY(fill_slopes(setup, planes, size, error));
    for (int i = 0; i < setup->inner_count; i++)
        for (int64_t at = 0; at < size; at++)
            planes[at] -= range_of(setup, i)->low * planes[(i + 1) * size + at];
    return HST_OK;
}

hst_status hst_inner_check_replaced(const hst_setup *setup, int place, hst_error *error)
{
    for (int i = 0; i < setup->inner_count; i++)
        if (place == setup->inner[i].place || &setup->values[place] == range_of(setup, i))
            return HST_FAIL(error, HST_INVALID,
                            "the plan has ranges inside %s, so a run cannot replace it",
                            setup->model->parameters[setup->inner[i].place]->name);
    return HST_OK;
}
