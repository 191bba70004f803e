/* The live filter. */
#include "features.h"

#define FILTER_CAPSULE "hurstle.filter"

typedef struct held_filter {
    hst_fit_filter *filter;
    PyObject *fit;
    panel_call call; /* its report serves every push */
} held_filter;

static void release(held_filter *held)
{
    hst_fit_filter_free(held->filter);
    hst_report_free(held->call.options.report);
    Py_XDECREF(held->fit);
    PyMem_Free(held);
}

static void free_filter(PyObject *capsule)
{
    release(PyCapsule_GetPointer(capsule, FILTER_CAPSULE));
}

static int filter_from(PyObject *capsule, void *held)
{
    return (*(held_filter **)held = PyCapsule_GetPointer(capsule, FILTER_CAPSULE)) != NULL;
}

static PyObject *filter_create(PyObject *module, PyObject *arguments)
{
    held_filter *held = PyMem_Calloc(1, sizeof *held);
    PyObject *capsule;
    hst_fit *fit;
    hst_dtype dtype;
    if (!held)
        return PyErr_NoMemory();
    if (!PyArg_ParseTuple(arguments, "OiO&", &capsule, &dtype, panel_call_from, &held->call) ||
        !fit_from(capsule, &fit)) {
        release(held);
        return NULL;
    }
    held->fit = Py_NewRef(capsule);
    hst_status status;
    WITHOUT_GIL(status, hst_fit_filter_create(fit, &held->call.options, dtype,
                                              hst_fit_describe(fit)->series, 0, &held->filter,
                                              &held->call.error));
    capsule = status == HST_OK ? PyCapsule_New(held, FILTER_CAPSULE, free_filter)
                               : raise_error(&held->call.error);
    if (!capsule)
        release(held);
    return capsule;
}

/* Takes a matrix or a panel, and an array to fill or None. Gives the diagnostics. */
static PyObject *filter_push(PyObject *module, PyObject *arguments)
{
    held_filter *held;
    PyObject *input, *output;
    hst_panel *panel = NULL;
    view in = {0}, out = {0};
    if (!PyArg_ParseTuple(arguments, "O&OO", filter_from, &held, &input, &output))
        return NULL;
    PyObject *diagnostics = NULL;
    if ((PyCapsule_CheckExact(input) ? panel_from(input, &panel) : input_from(input, &in)) &&
        (output == Py_None || output_from(output, &out))) {
        const hst_array *results = output == Py_None ? NULL : &out.array;
        hst_error *error = &held->call.error;
        hst_status status;
        WITHOUT_GIL(status, panel ? hst_fit_filter_push_panel(held->filter, panel, results, error)
                                  : hst_fit_filter_push(held->filter, &in.array, results, error));
        diagnostics = diagnostics_object(held->call.options.report, status, error);
        hst_report_clear(held->call.options.report);
    }
    view_release(&in);
    view_release(&out);
    return diagnostics;
}

/* Saves the state into two arrays, or restores it from them. */
static PyObject *filter_state(PyObject *module, PyObject *arguments)
{
    held_filter *held;
    view recent, steps;
    int restores;
    if (!PyArg_ParseTuple(arguments, "O&O&O&p", filter_from, &held, output_from, &recent,
                          output_from, &steps, &restores))
        return NULL;
    hst_error *error = &held->call.error;
    hst_status status =
        restores ? hst_fit_filter_restore(held->filter, &recent.array, steps.array.data, error)
                 : hst_fit_filter_save(held->filter, &recent.array, steps.array.data, error);
    view_release(&recent);
    view_release(&steps);
    return none_unless(status, error);
}

PyMethodDef live_functions[] = {
    {"filter_create", filter_create, METH_VARARGS, NULL},
    {"filter_push", filter_push, METH_VARARGS, NULL},
    {"filter_state", filter_state, METH_VARARGS, NULL},
    {0},
};
