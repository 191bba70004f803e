#include "simulate/parameters/setup.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "base/spelling.h"
#include "base/text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t position_of(const hst_model_info *model, const char *name)
{
    size_t index = 0;
    while (index < model->parameter_count && strcmp(model->parameters[index]->name, name) != 0)
        index++;
    return index;
}

static hst_status refuse_name(const hst_model_info *model, const char *name, hst_error *error)
{
    char known[512] = "";
    hst_spelling nearest = {.typed = name};
    for (size_t i = 0; i < model->parameter_count; i++) {
        size_t used = strlen(known);
        hst_format(known + used, sizeof known - used, "%s%s", i ? ", " : "",
                   model->parameters[i]->name);
        const char *symbol = strcmp(model->parameters[i]->name, "hurst") == 0 ? "H" : NULL;
        hst_spelling_offer_loosely(&nearest, model->parameters[i]->name, symbol);
    }
    return HST_FAIL(error, HST_INVALID, "%s has no parameter '%.64s'; it has %s%s", model->name,
                    name, known, nearest.hint);
}

hst_status hst_setup_find(const hst_model_info *model, const char *name, uint32_t seen, int *place,
                          hst_error *error)
{
    size_t position = position_of(model, name);
    if (position == model->parameter_count)
        return refuse_name(model, name, error);
    *place = (int)position;
    return seen >> position & 1 ? HST_FAIL(error, HST_INVALID, "%s is given twice", name) : HST_OK;
}

hst_status hst_setup_check_list(const hst_parameter *given, size_t count, hst_error *error)
{
    if (count > 0 && !given)
        return HST_FAIL(error, HST_INVALID, "parameters is NULL, but parameter_count is %zu",
                        count);
    for (size_t i = 0; i < count; i++)
        if (!given[i].name)
            return HST_FAIL_NULL(error, "a parameter's name");
    return HST_OK;
}

void hst_setup_note(hst_setup *setup, int place)
{
    const hst_value *value = &setup->values[place];
    setup->lows[place] = value->low;
    if (hst_value_varies(value))
        setup->labels[setup->label_count++] = place;
    if (value->form == HST_VALUE_ARRAY && (!setup->draw_count || value->count < setup->draw_count))
        setup->draw_count = value->count;
}

int hst_setup_label_of(const hst_setup *setup, int64_t place)
{
    for (int label = 0; label < setup->label_count; label++)
        if (setup->labels[label] == place)
            return label;
    return -1;
}

hst_status hst_setup_read(hst_setup *setup, const hst_parameter *given, size_t count,
                          hst_error *error)
{
    const hst_model_info *model = setup->model;
    uint32_t seen = 0;
    HST_TRY(hst_setup_check_list(given, count, error));
    for (size_t i = 0; i < count; i++) {
        int place = 0;
        HST_TRY(hst_setup_find(model, given[i].name, seen, &place, error));
        seen |= 1U << place;
        HST_TRY(hst_value_read(model->parameters[place], &given[i], setup->paths_per_draw,
                               &setup->values[place], error));
        hst_setup_note(setup, place);
    }
    for (size_t i = 0; i < model->parameter_count; i++) {
        if (seen >> i & 1)
            continue;
        HST_TRY(hst_value_read(model->parameters[i], NULL, 1, &setup->values[i], error));
        hst_setup_note(setup, (int)i);
    }
    return HST_OK;
}

void hst_setup_free(hst_setup *setup)
{
    for (int i = 0; i < HST_MAX_PARAMETERS; i++)
        free(setup->values[i].numbers);
}

/* The ranges of one value follow each other. */
static bool begins_value(const hst_setup *setup, int inner)
{
    return inner == 0 || setup->inner[inner].place != setup->inner[inner - 1].place;
}

hst_status hst_setup_fill_inner(const hst_setup *setup, const double *numbers, hst_setup *filled,
                                hst_error *error)
{
    *filled = *setup;
    numbers += (int)setup->model->parameter_count - setup->inner_count;
    for (int i = 0; i < setup->inner_count; i++) {
        const hst_value *given = &setup->values[setup->inner[i].place];
        hst_value *value = &filled->values[setup->inner[i].place];
        if (begins_value(setup, i)) {
            value->numbers = hst_allocate(given->count, sizeof(double));
            if (!value->numbers) {
                filled->inner_count = i;
                return HST_FAIL_MEMORY(error, "a parameter");
            }
            memcpy(value->numbers, given->numbers, (size_t)given->count * sizeof(double));
        }
        value->numbers[setup->inner[i].index] = numbers[i];
    }
    return HST_OK;
}

void hst_setup_free_inner(hst_setup *filled)
{
    for (int i = 0; i < filled->inner_count; i++)
        if (begins_value(filled, i))
            free(filled->values[filled->inner[i].place].numbers);
}

bool hst_setup_has_inner(const hst_setup *setup, const char *name)
{
    for (int i = 0; i < setup->inner_count; i++)
        if (strcmp(setup->model->parameters[setup->inner[i].place]->name, name) == 0)
            return true;
    return false;
}

static hst_status check_filled(const hst_setup *setup, hst_check *check, const double *numbers,
                               hst_error *error)
{
    hst_setup filled;
    hst_status status = hst_setup_fill_inner(setup, numbers, &filled, error);
    if (status == HST_OK)
        status = check(numbers, &filled, error);
    hst_setup_free_inner(&filled);
    return status;
}

static hst_status say_where(const hst_setup *setup, int64_t draw, bool has_ranges,
                            hst_status status, hst_error *error)
{
    if (!error)
        return status;
    hst_error cause = *error;
    if (setup->draw_count > 0)
        return HST_FAIL(error, status, "for path %" PRIu64 " (element %" PRId64 "), %s",
                        (uint64_t)draw * (uint64_t)setup->paths_per_draw, draw, cause.message);
    return has_ranges ? HST_FAIL(error, status, "at the ends of the ranges, %s", cause.message)
                      : status;
}

/* As a draw, this takes each array as the range from its least element to its greatest. */
enum { EVERY_DRAW = -1 };
enum { MANY_CHECKS = 1 << 20 };

static hst_status check_corners(const hst_setup *setup, hst_check *check, int64_t draw, int ranges,
                                hst_error *error)
{
    double numbers[HST_MAX_PARAMETERS];
    memcpy(numbers, setup->lows, sizeof numbers);
    for (int64_t corner = 0; corner < hst_power_of_two(ranges); corner++) {
        for (int i = 0, bit = 0; i < setup->label_count; i++) {
            const hst_value *value = &setup->values[setup->labels[i]];
            if (value->form == HST_VALUE_ARRAY && draw != EVERY_DRAW)
                numbers[setup->labels[i]] = value->numbers[draw];
            else
                numbers[setup->labels[i]] = corner >> bit++ & 1 ? value->high : value->low;
        }
        HST_TRY(setup->inner_count ? check_filled(setup, check, numbers, error)
                                   : check(numbers, setup, error));
    }
    return HST_OK;
}

hst_status hst_setup_check(const hst_setup *setup, hst_check *check, hst_error *error)
{
    int ranges = 0;
    for (int i = 0; i < setup->label_count; i++)
        ranges += setup->values[setup->labels[i]].form == HST_VALUE_RANGE;
    /* Every corner for each element of a long array would take minutes. */
    bool is_long = ranges > 0 && setup->draw_count > MANY_CHECKS >> ranges &&
                   setup->draw_count > hst_power_of_two(setup->label_count - ranges);
    if (is_long && check_corners(setup, check, EVERY_DRAW, setup->label_count, NULL) == HST_OK)
        return HST_OK;
    for (int64_t draw = 0; draw < hst_max(1, setup->draw_count); draw++) {
        hst_status status = check_corners(setup, check, draw, ranges, error);
        if (status != HST_OK)
            return say_where(setup, draw, ranges > 0, status, error);
    }
    return HST_OK;
}

const hst_value *hst_setup_value(const hst_setup *setup, const char *name)
{
    return &setup->values[position_of(setup->model, name)];
}

static const double FLAT_ONE[] = {0, 1};

hst_list hst_setup_list(const hst_setup *setup, const char *name)
{
    const hst_value *value = hst_setup_value(setup, name);
    return value->form == HST_VALUE_LIST ? (hst_list){value->count, value->numbers}
                                         : (hst_list){1, FLAT_ONE + 1};
}

hst_curve hst_setup_curve(const hst_setup *setup, const char *name)
{
    const hst_value *value = hst_setup_value(setup, name);
    return value->form == HST_VALUE_CURVE ? (hst_curve){value->count / 2, value->numbers}
                                          : (hst_curve){1, FLAT_ONE};
}

hst_status hst_setup_fits(const hst_setup *setup, double log_size, const char *cause,
                          hst_error *error)
{
    hst_dtype dtype = setup->grid.dtype;
    if (log_size < log(dtype == HST_F32 ? FLT_MAX : DBL_MAX) - 2)
        return HST_OK;
    return HST_FAIL(error, HST_INVALID, "by the horizon, %s could give values too large for %s",
                    cause, hst_dtype_name(dtype));
}
