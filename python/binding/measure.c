/* The calls that give a record for each series of a panel, and the layouts of all records. */
#include "features.h"

static PyObject *measure(PyObject *arguments, bool estimates)
{
    static const field estimate_fields[] = {
        FIELD(hst_estimate_options, method),
        FIELD(hst_estimate_options, increments),
        FIELD(hst_estimate_options, bandwidth),
        FIELD(hst_estimate_options, ar_order),
        FIELD(hst_estimate_options, ma_order),
        FIELD(hst_estimate_options, no_increments),
        {0},
    };
    static const field unitroot_fields[] = {
        FIELD(hst_unitroot_options, test),
        FIELD(hst_unitroot_options, regression),
        FIELD(hst_unitroot_options, lag_rule),
        FIELD(hst_unitroot_options, lags),
        {0},
    };
    hst_estimate_options estimate = {.size = sizeof estimate};
    hst_unitroot_options test = {.size = sizeof test};
    PyObject *how;
    hst_panel *panel;
    panel_call call;
    if (!PyArg_ParseTuple(arguments, "OO&O&", &how, panel_from, &panel, panel_call_from, &call))
        return NULL;
    size_t size = estimates ? sizeof(hst_estimate_result) : sizeof(hst_unitroot_result);
    PyObject *records = NULL;
    if (estimates ? fields_read(how, estimate_fields, &estimate)
                  : fields_read(how, unitroot_fields, &test))
        records = PyByteArray_FromStringAndSize(
            NULL, (Py_ssize_t)(hst_panel_describe(panel)->series * (int64_t)size));
    void *results = records ? PyByteArray_AsString(records) : NULL;
    hst_status status = HST_OK;
    if (records)
        WITHOUT_GIL(status, estimates ? hst_panel_estimate(&estimate, panel, &call.options, results,
                                                           NULL, 0, NULL, &call.error)
                                      : hst_panel_unitroot(&test, panel, &call.options, results,
                                                           NULL, &call.error));
    return panel_call_finish(&call, status, records);
}

static PyObject *estimate(PyObject *module, PyObject *arguments)
{
    return measure(arguments, true);
}

static PyObject *unitroot(PyObject *module, PyObject *arguments)
{
    return measure(arguments, false);
}

/* The fields have the names and the order of the members of the package's results. */
static PyObject *record_layouts(PyObject *module, PyObject *unused)
{
    static const field estimate_fields[] = {
        FIELD(hst_estimate_result, status),
        FIELD(hst_estimate_result, n),
        FIELD(hst_estimate_result, d),
        FIELD(hst_estimate_result, hurst),
        FIELD(hst_estimate_result, se),
        FIELD(hst_estimate_result, noise),
        FIELD(hst_estimate_result, ar),
        FIELD(hst_estimate_result, ar_se),
        FIELD(hst_estimate_result, ma),
        FIELD(hst_estimate_result, ma_se),
        FIELD(hst_estimate_result, at_bound),
        FIELD(hst_estimate_result, path_warning),
        FIELD_NAMED("method_used", hst_estimate_result, method),
        FIELD(hst_estimate_result, increments),
        FIELD(hst_estimate_result, bandwidth),
        FIELD(hst_estimate_result, period),
        FIELD(hst_estimate_result, poor_fit),
        {0},
    };
    static const field unitroot_fields[] = {
        FIELD(hst_unitroot_result, status),  FIELD(hst_unitroot_result, statistic),
        FIELD(hst_unitroot_result, p_value), FIELD(hst_unitroot_result, lags),
        FIELD(hst_unitroot_result, nobs),    {0},
    };
    static const field finding_fields[] = {
        FIELD(hst_order_result, status),
        FIELD(hst_order_result, d),
        FIELD(hst_order_result, window),
        FIELD(hst_order_result, whole_first),
        FIELD(hst_order_result, rows),
        FIELD(hst_order_result, correlation),
        FIELD_NAMED("adf", hst_order_result, adf.statistic),
        FIELD_NAMED("adf_p_value", hst_order_result, adf.p_value),
        FIELD_NAMED("kpss", hst_order_result, kpss.statistic),
        FIELD_NAMED("kpss_p_value", hst_order_result, kpss.p_value),
        FIELD(hst_order_result, memory),
        FIELD(hst_order_result, memory_se),
        FIELD(hst_order_result, memory_warning),
        {0},
    };
    static const field order_fields[] = {
        FIELD(hst_fit_order, d),
        FIELD(hst_fit_order, threshold),
        FIELD(hst_fit_order, window),
        FIELD(hst_fit_order, expanding),
        FIELD(hst_fit_order, whole_first),
        FIELD(hst_fit_order, span),
        {0},
    };
    return Py_BuildValue("{sNsNsNsN}", "estimate",
                         fields_dtype(estimate_fields, sizeof(hst_estimate_result)), "unitroot",
                         fields_dtype(unitroot_fields, sizeof(hst_unitroot_result)), "finding",
                         fields_dtype(finding_fields, sizeof(hst_order_result)), "order",
                         fields_dtype(order_fields, sizeof(hst_fit_order)));
}

static PyObject *estimators(PyObject *module, PyObject *unused)
{
    PyObject *list = PyList_New(0);
    for (hst_estimator method = 0; list && hst_estimator_name(method); method++)
        list_add(&list, text_object(hst_estimator_name(method)));
    return list;
}

static PyObject *series_statuses(PyObject *module, PyObject *unused)
{
    PyObject *list = PyList_New(0);
    const char *unknown = hst_series_status_name((hst_series_status)INT32_MAX);
    for (hst_series_status status = 0; list && hst_series_status_name(status) != unknown; status++)
        list_add(&list, text_object(hst_series_status_name(status)));
    return list;
}

PyMethodDef measure_functions[] = {
    {"estimate", estimate, METH_VARARGS, NULL},
    {"unitroot", unitroot, METH_VARARGS, NULL},
    {"record_layouts", record_layouts, METH_NOARGS, NULL},
    {"estimators", estimators, METH_NOARGS, NULL},
    {"series_statuses", series_statuses, METH_NOARGS, NULL},
    {0},
};
