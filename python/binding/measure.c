/* The calls that give a result for each row of a matrix, as a list of tuples. */
#include "binding.h"

typedef struct measurement {
    size_t result_size;
    hst_status (*run)(const void *options, const hst_array *series, void *results,
                      hst_error *error);
    PyObject *(*describe)(const void *options, const void *result);
} measurement;

/* It releases `series`. */
static PyObject *measure(const measurement *kind, const void *options, view *series)
{
    size_t count = series->array.rank == 2 ? (size_t)series->array.shape[0] : 1;
    char *results = PyMem_Calloc(count, kind->result_size);
    if (!results) {
        view_release(series);
        return PyErr_NoMemory();
    }
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, kind->run(options, &series->array, results, &error));
    view_release(series);
    PyObject *list = status == HST_OK ? PyList_New(0) : raise_error(&error);
    for (size_t i = 0; list && i < count; i++)
        list_add(&list, kind->describe(options, results + i * kind->result_size));
    PyMem_Free(results);
    return list;
}

static hst_status run_unitroot(const void *options, const hst_array *series, void *results,
                               hst_error *error)
{
    return hst_unitroot_run(options, series, results, error);
}

static PyObject *describe_unitroot(const void *options, const void *result)
{
    const hst_unitroot_result *test = result;
    return Py_BuildValue("sddLL", hst_series_status_name(test->status), test->statistic,
                         test->p_value, test->lags, test->nobs);
}

static PyObject *unitroot(PyObject *module, PyObject *arguments)
{
    static const measurement kind = {sizeof(hst_unitroot_result), run_unitroot, describe_unitroot};
    hst_unitroot_options options = {.size = sizeof options};
    view series;
    int takes_logs, skips;
    if (!PyArg_ParseTuple(arguments, "O&ppiiiL", input_from, &series, &takes_logs, &skips,
                          &options.test, &options.regression, &options.lag_rule, &options.lags))
        return NULL;
    options.log = takes_logs;
    options.skip_missing = skips;
    return measure(&kind, &options, &series);
}

static hst_status run_order(const void *options, const hst_array *series, void *results,
                            hst_error *error)
{
    return hst_order_find(options, series, results, NULL, error);
}

static PyObject *describe_order(const void *options, const void *result)
{
    const hst_order_result *order = result;
    return Py_BuildValue("sdLNLdddddddN", hst_series_status_name(order->status), order->d,
                         order->window, PyBool_FromLong(order->whole_first), order->rows,
                         order->correlation, order->adf.statistic, order->adf.p_value,
                         order->kpss.statistic, order->kpss.p_value, order->memory,
                         order->memory_se, PyBool_FromLong(order->memory_warning));
}

static PyObject *order(PyObject *module, PyObject *arguments)
{
    static const measurement kind = {sizeof(hst_order_result), run_order, describe_order};
    hst_order_options options = {.size = sizeof options};
    view series;
    int takes_logs, skips;
    if (!PyArg_ParseTuple(arguments, "O&ppiL", input_from, &series, &takes_logs, &skips,
                          &options.criterion, &options.window))
        return NULL;
    options.log = takes_logs;
    options.skip_missing = skips;
    return measure(&kind, &options, &series);
}

static hst_status run_estimate(const void *options, const hst_array *series, void *results,
                               hst_error *error)
{
    return hst_estimate_run(options, series, results, NULL, error);
}

static PyObject *reals_object(const double *reals, int32_t count)
{
    PyObject *list = PyList_New(0);
    for (int32_t i = 0; list && i < count; i++)
        list_add(&list, PyFloat_FromDouble(reals[i]));
    return list;
}

static PyObject *describe_estimate(const void *options, const void *result)
{
    const hst_estimate_options *asked = options;
    const hst_estimate_result *fit = result;
    return Py_BuildValue("sLddddNNNNNN", hst_series_status_name(fit->status), fit->n, fit->d,
                         fit->hurst, fit->se, fit->noise, reals_object(fit->ar, asked->ar_order),
                         reals_object(fit->ar_se, asked->ar_order),
                         reals_object(fit->ma, asked->ma_order),
                         reals_object(fit->ma_se, asked->ma_order), PyBool_FromLong(fit->at_bound),
                         PyBool_FromLong(fit->path_warning));
}

static PyObject *estimate(PyObject *module, PyObject *arguments)
{
    static const measurement kind = {sizeof(hst_estimate_result), run_estimate, describe_estimate};
    hst_estimate_options options = {.size = sizeof options};
    view series;
    int takes_logs, skips, increments;
    if (!PyArg_ParseTuple(arguments, "O&ppipLii", input_from, &series, &takes_logs, &skips,
                          &options.method, &increments, &options.bandwidth, &options.ar_order,
                          &options.ma_order))
        return NULL;
    options.log = takes_logs;
    options.skip_missing = skips;
    options.increments = increments;
    return measure(&kind, &options, &series);
}

static PyObject *estimators(PyObject *module, PyObject *unused)
{
    PyObject *list = PyList_New(0);
    for (hst_estimator method = 0; list && hst_estimator_name(method); method++)
        list_add(&list, text_object(hst_estimator_name(method)));
    return list;
}

PyMethodDef measure_functions[] = {
    {"unitroot", unitroot, METH_VARARGS, NULL},
    {"order", order, METH_VARARGS, NULL},
    {"estimate", estimate, METH_VARARGS, NULL},
    {"estimators", estimators, METH_NOARGS, NULL},
    {0},
};
