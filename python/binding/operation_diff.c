/* Differencing, its inverse and their gradients as operations.
 *
 * The inputs are the series, any history and any array of orders; for a gradient also the inverse's
 * result and the cotangent. A number is d, and the inverse's integer is its start. */
#include "operation.h"

typedef struct diff_settings {
    hst_diff_options options;
    int64_t span;    /* the window, or 0 if it expands */
    int64_t dropped; /* results at the start, which the output's shape also shows */
    bool has_history;
    bool has_orders;
    int64_t wanted; /* a bit for each input that gets a gradient; 0 in the forward pass */
} diff_settings;

static int options_from(PyObject *dict, void *options)
{
    static const field fields[] = {
        FIELD(hst_diff_options, d),           FIELD(hst_diff_options, threshold),
        FIELD(hst_diff_options, window),      FIELD(hst_diff_options, expanding),
        FIELD(hst_diff_options, whole_first), FIELD(hst_diff_options, warmup),
        FIELD(hst_diff_options, method),      FIELD(hst_diff_options, missing),
        FIELD(hst_diff_options, log),         {0},
    };
    ((hst_diff_options *)options)->size = sizeof(hst_diff_options);
    return fields_read(dict, fields, options);
}

static bool read_diff(PyObject *dict, void *settings)
{
    static const field fields[] = {
        FIELD_WITH("options", diff_settings, options, options_from),
        FIELD_NAMED("dtype", diff_settings, options.dtype),
        FIELD(diff_settings, span),
        FIELD(diff_settings, dropped),
        FIELD(diff_settings, has_history),
        FIELD(diff_settings, has_orders),
        FIELD(diff_settings, wanted),
        {0},
    };
    return fields_read(dict, fields, settings);
}

/* Lengths up to the same power of two share a plan, so series of many lengths need few. */
static int64_t planned_length(const operands *call)
{
    const hst_array *series = call->inputs;
    int64_t length = call->input_count && series->rank ? series->shape[series->rank - 1] : 0;
    int64_t planned = 1;
    while (planned < length && planned < INT64_MAX / 2)
        planned *= 2;
    return planned;
}

static hst_status plan_diff(const void *settings, const operands *first, void **plan,
                            hst_error *error)
{
    const diff_settings *self = settings;
    hst_diff_options options = self->options;
    options.length = planned_length(first) < self->span ? self->span : planned_length(first);
    hst_diff *made = NULL;
    hst_status status = hst_diff_create(first->device, &options, &made, error);
    *plan = made;
    return status;
}

static hst_status plan_undiff(const void *settings, const operands *first, void **plan,
                              hst_error *error)
{
    const diff_settings *self = settings;
    hst_inverse *made = NULL;
    hst_status status = hst_inverse_create(first->device, &self->options, &made, error);
    *plan = made;
    return status;
}

/* A call's operands by their roles. */
typedef struct roles {
    hst_diff_inputs given;
    const hst_diff_inputs *orders; /* NULL for the plan's own d */
    const hst_array *history;
    const hst_array *result;
    const hst_array *cotangent;
    const hst_array *in_gradient;
    const hst_array *history_gradient;
    const hst_array *d_gradient;
} roles;

static hst_status find_roles(const diff_settings *self, const operands *call, bool is_inverse,
                             roles *found, hst_error *error)
{
    const hst_array *input = call->inputs + 1;
    const hst_array *output = call->outputs;
    *found = (roles){.given = {.size = sizeof found->given}};
    found->history = self->has_history ? input++ : NULL;
    found->given.orders = self->has_orders ? input++ : NULL;
    found->given.d = call->number_count ? call->numbers[0] : 0;
    found->orders = self->has_orders || call->number_count ? &found->given : NULL;
    if (self->wanted) {
        found->result = is_inverse ? input++ : NULL;
        found->cotangent = input++;
        found->in_gradient = self->wanted & 1 ? output++ : NULL;
        found->history_gradient = self->has_history && self->wanted & 2 ? output++ : NULL;
        found->d_gradient = self->wanted >> (1 + self->has_history) ? output++ : NULL;
    } else {
        found->result = output++;
    }
    return operands_expect(call, (size_t)(input - call->inputs), (size_t)(output - call->outputs),
                           is_inverse, call->number_count > 0, error);
}

static hst_status run_diff(const void *settings, void *plan, const operands *call, hst_error *error)
{
    roles at;
    hst_status status = find_roles(settings, call, false, &at, error);
    if (status != HST_OK)
        return status;
    if (!at.cotangent)
        return hst_diff_run_with(plan, at.orders, call->inputs, at.result, call->stream, error);
    return hst_diff_pull_back(plan, at.orders, call->inputs, at.cotangent, at.in_gradient,
                              at.d_gradient, call->stream, error);
}

static hst_status run_undiff(const void *settings, void *plan, const operands *call,
                             hst_error *error)
{
    roles at;
    hst_status status = find_roles(settings, call, true, &at, error);
    if (status != HST_OK)
        return status;
    int64_t start = call->integers[0];
    if (!at.cotangent)
        return hst_inverse_run_with(plan, at.orders, call->inputs, at.history, start, at.result,
                                    call->stream, error);
    return hst_inverse_pull_back(plan, at.orders, call->inputs, at.history, start, at.result,
                                 at.cotangent, at.in_gradient, at.history_gradient, at.d_gradient,
                                 call->stream, error);
}

static void free_diff(void *plan)
{
    hst_diff_free(plan);
}

static void free_undiff(void *plan)
{
    hst_inverse_free(plan);
}

const operation_kind diff_kind = {
    "diff", sizeof(diff_settings), read_diff, NULL, plan_diff, run_diff, free_diff, planned_length,
};
const operation_kind undiff_kind = {
    "undiff", sizeof(diff_settings), read_diff, NULL, plan_undiff, run_undiff, free_undiff, NULL,
};

static PyObject *diff_window(PyObject *module, PyObject *dict)
{
    hst_diff_options options = {0};
    int64_t window = 0;
    hst_error error;
    if (!options_from(dict, &options))
        return NULL;
    return hst_diff_window(&options, &window, &error) == HST_OK ? PyLong_FromLongLong(window)
                                                                : raise_error(&error);
}

PyMethodDef diff_functions[] = {
    {"diff_window", diff_window, METH_O, NULL},
    {0},
};
