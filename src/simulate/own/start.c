/* x0, shared out among the states: a list has an item for each, and a matrix a column. Anything
 * else goes to them all. A state whose own start is given keeps that. */
#include "simulate/own/own.h"

#include "base/error.h"
#include "device/array.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static hst_status take_column(const hst_own *own, hst_own_given *given, size_t state,
                              hst_parameter *start, hst_error *error)
{
    const hst_model_info *model = &own->model.info;
    const hst_array *matrix = start->array;
    HST_TRY(hst_array_check(matrix, "x0", error));
    if (matrix->rank <= 1)
        return HST_OK;
    if (matrix->rank != 2 || matrix->shape[1] != (int64_t)model->component_count)
        return HST_FAIL(error, HST_INVALID,
                        "the array for x0 must have the shape (draws) or (draws, %zu)",
                        model->component_count);
    hst_array *column = &given->columns[state];
    *column = *matrix;
    column->rank = 1;
    column->offset += (int64_t)state * matrix->strides[1] * (int64_t)hst_dtype_size(matrix->dtype);
    start->array = column;
    return HST_OK;
}

static hst_status take_item(const hst_own *own, hst_own_given *given, size_t state,
                            hst_parameter *start, hst_error *error)
{
    const hst_model_info *model = &own->model.info;
    const char *item = start->text;
    size_t count = 1;
    for (const char *at = start->text; *at; at++)
        if (*at == ',' && count++ == state)
            item = at + 1;
    if (count == 1)
        return HST_OK;
    if (count != model->component_count)
        return HST_FAIL(error, HST_INVALID, "x0 lists %zu values, but the state of %s has %zu",
                        count, model->name, model->component_count);
    hst_argv *texts = &given->texts;
    HST_TRY(hst_argv_add(texts, item, error));
    char *copy = texts->items[texts->count - 1];
    copy[strcspn(copy, ",")] = 0;
    start->text = copy;
    return HST_OK;
}

static size_t times_given(const hst_parameter *parameters, size_t count, const char *name)
{
    size_t times = 0;
    for (size_t i = 0; i < count; i++)
        times += strcmp(parameters[i].name, name) == 0;
    return times;
}

hst_status hst_own_spread_start(const hst_own *own, const hst_parameter *parameters, size_t count,
                                hst_own_given *given, hst_error *error)
{
    size_t states = own->model.info.component_count;
    HST_TRY(hst_setup_check_list(parameters, count, error));
    if (times_given(parameters, count, "x0") > 1)
        return HST_FAIL(error, HST_INVALID, "x0 is given twice");
    given->parameters = calloc(count + HST_OWN_MAX_STATES, sizeof *given->parameters);
    if (!given->parameters)
        return HST_FAIL_MEMORY(error, "the parameters");
    for (size_t i = 0; i < count; i++) {
        bool is_start = strcmp(parameters[i].name, "x0") == 0;
        if (!is_start)
            given->parameters[given->count++] = parameters[i];
        for (size_t state = 0; is_start && state < states; state++) {
            hst_parameter start = parameters[i];
            start.name = own->starts.list[state];
            if (start.array || start.text)
                HST_TRY((start.array ? take_column : take_item)(own, given, state, &start, error));
            if (states == 1 || times_given(parameters, count, start.name) == 0)
                given->parameters[given->count++] = start;
        }
    }
    return HST_OK;
}

void hst_own_given_free(hst_own_given *given)
{
    hst_argv_free(&given->texts);
    free(given->parameters);
}
