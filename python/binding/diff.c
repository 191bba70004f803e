/* Differencing and its inverse. */
#include "binding.h"

#define DIFF_CAPSULE "hurstle.diff"

int diff_options_from(PyObject *tuple, void *options)
{
    hst_diff_options own = {.size = sizeof own};
    int expanding, whole_first, takes_log;
    if (!PyArg_ParseTuple(tuple, "ddLppiiiLip", &own.d, &own.threshold, &own.window, &expanding,
                          &whole_first, &own.warmup, &own.method, &own.dtype, &own.length,
                          &own.missing, &takes_log))
        return 0;
    own.expanding = expanding;
    own.whole_first = whole_first;
    own.log = takes_log;
    *(hst_diff_options *)options = own;
    return 1;
}

static PyObject *diff_window(PyObject *module, PyObject *tuple)
{
    hst_diff_options options;
    if (!diff_options_from(tuple, &options))
        return NULL;
    int64_t window;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_diff_window(&options, &window, &error));
    return status == HST_OK ? PyLong_FromLongLong(window) : raise_error(&error);
}

static void free_diff(PyObject *capsule)
{
    hst_diff_free(PyCapsule_GetPointer(capsule, DIFF_CAPSULE));
}

static PyObject *diff_create(PyObject *module, PyObject *arguments)
{
    hst_device *device;
    hst_diff_options options;
    if (!PyArg_ParseTuple(arguments, "O&O&", device_from, &device, diff_options_from, &options))
        return NULL;
    hst_diff *diff;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_diff_create(device, &options, &diff, &error));
    if (status != HST_OK)
        return raise_error(&error);
    PyObject *capsule = PyCapsule_New(diff, DIFF_CAPSULE, free_diff);
    if (!capsule)
        hst_diff_free(diff);
    return capsule;
}

static int diff_from(PyObject *capsule, void *diff)
{
    return (*(hst_diff **)diff = PyCapsule_GetPointer(capsule, DIFF_CAPSULE)) != NULL;
}

static PyObject *diff_run(PyObject *module, PyObject *arguments)
{
    hst_diff *diff;
    view in, out;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", diff_from, &diff, input_from, &in, output_from,
                          &out))
        return NULL;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_diff_run(diff, &in.array, &out.array, NULL, &error));
    view_release(&in);
    view_release(&out);
    return none_unless(status, &error);
}

static PyObject *diff_invert(PyObject *module, PyObject *arguments)
{
    hst_diff_options options;
    view in, out, history = {0};
    int64_t start = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&O&|O&L", diff_options_from, &options, input_from, &in,
                          output_from, &out, input_from, &history, &start))
        return NULL;
    const hst_array *levels = history.is_held ? &history.array : NULL;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_diff_invert(&options, &in.array, levels, start, &out.array, &error));
    view_release(&in);
    view_release(&out);
    view_release(&history);
    return none_unless(status, &error);
}

PyMethodDef diff_functions[] = {
    {"diff_window", diff_window, METH_O, NULL},
    {"diff_create", diff_create, METH_VARARGS, NULL},
    {"diff_run", diff_run, METH_VARARGS, NULL},
    {"diff_invert", diff_invert, METH_VARARGS, NULL},
    {0},
};
