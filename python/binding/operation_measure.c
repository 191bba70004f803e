/* The estimators as operations. Each takes the series, and gives a row of reals for each. */
#include "operation.h"

static bool read_estimate(PyObject *dict, void *settings)
{
    static const field fields[] = {
        FIELD(hst_estimate_options, method),
        FIELD(hst_estimate_options, increments),
        FIELD(hst_estimate_options, no_increments),
        FIELD(hst_estimate_options, bandwidth),
        FIELD(hst_estimate_options, ar_order),
        FIELD(hst_estimate_options, ma_order),
        FIELD(hst_estimate_options, log),
        FIELD(hst_estimate_options, skip_missing),
        {0},
    };
    ((hst_estimate_options *)settings)->size = sizeof(hst_estimate_options);
    return fields_read(dict, fields, settings);
}

static bool read_unitroot(PyObject *dict, void *settings)
{
    static const field fields[] = {
        FIELD(hst_unitroot_options, test),
        FIELD(hst_unitroot_options, regression),
        FIELD(hst_unitroot_options, lag_rule),
        FIELD(hst_unitroot_options, lags),
        FIELD(hst_unitroot_options, log),
        FIELD(hst_unitroot_options, skip_missing),
        {0},
    };
    ((hst_unitroot_options *)settings)->size = sizeof(hst_unitroot_options);
    return fields_read(dict, fields, settings);
}

static bool read_order(PyObject *dict, void *settings)
{
    static const field fields[] = {
        FIELD(hst_order_options, criterion),
        FIELD(hst_order_options, window),
        FIELD(hst_order_options, log),
        FIELD(hst_order_options, skip_missing),
        {0},
    };
    ((hst_order_options *)settings)->size = sizeof(hst_order_options);
    return fields_read(dict, fields, settings);
}

/* The three families of calls differ only in their names. */
#define MEASURE_KIND(noun)                                                                     \
    static hst_status plan_##noun(const void *settings, const operands *first, void **plan,    \
                                  hst_error *error)                                            \
    {                                                                                          \
        hst_##noun##_plan *made = NULL;                                                        \
        hst_status status = hst_##noun##_plan_create(first->device, settings, &made, error);   \
        *plan = made;                                                                          \
        return status;                                                                         \
    }                                                                                          \
    static hst_status run_##noun(const void *settings, void *plan, const operands *call,       \
                                 hst_error *error)                                             \
    {                                                                                          \
        return operands_expect(call, 1, 1, 0, 0, error)                                        \
                   ?: hst_##noun##_plan_queue(plan, call->inputs, call->outputs, call->stream, \
                                              error);                                          \
    }                                                                                          \
    static void free_##noun(void *plan)                                                        \
    {                                                                                          \
        hst_##noun##_plan_free(plan);                                                          \
    }                                                                                          \
    const operation_kind noun##_kind = {#noun,       sizeof(hst_##noun##_options),             \
                                        read_##noun, NULL,                                     \
                                        plan_##noun, run_##noun,                               \
                                        free_##noun, NULL}

MEASURE_KIND(estimate);
MEASURE_KIND(unitroot);
MEASURE_KIND(order);
