/* Fits, and what they do to panels. Orders and findings travel as the bytes of their structs. */
#include "features.h"

#include <stdlib.h>
#include <string.h>

#define FIT_CAPSULE "hurstle.fit"

static void free_fit(PyObject *capsule)
{
    hst_fit_free(PyCapsule_GetPointer(capsule, FIT_CAPSULE));
}

/* Takes `fit` over, which is NULL after a failure. */
static PyObject *fit_object(hst_fit *fit)
{
    PyObject *capsule = fit ? PyCapsule_New(fit, FIT_CAPSULE, free_fit) : NULL;
    if (!capsule)
        hst_fit_free(fit);
    return capsule;
}

int fit_from(PyObject *capsule, void *fit)
{
    return (*(hst_fit **)fit = PyCapsule_GetPointer(capsule, FIT_CAPSULE)) != NULL;
}

static int bytes_from(PyObject *bytes, void *data)
{
    return (*(const char **)data = PyBytes_AsString(bytes)) != NULL;
}

static const field contents_fields[] = {
    FIELD_WITH("names", hst_fit_contents, names, texts_from),
    FIELD_WITH("fitted_until", hst_fit_contents, fitted_until, texts_from),
    FIELD_WITH("orders", hst_fit_contents, orders, bytes_from),
    FIELD_WITH("findings", hst_fit_contents, findings, bytes_from),
    FIELD_WITH("fitted_rows", hst_fit_contents, fitted_rows, bytes_from),
    FIELD(hst_fit_contents, series),
    FIELD(hst_fit_contents, log),
    FIELD(hst_fit_contents, has_missing),
    FIELD(hst_fit_contents, missing),
    FIELD(hst_fit_contents, searches),
    FIELD(hst_fit_contents, refit_every),
    FIELD(hst_fit_contents, criterion),
    {0},
};
enum { ARRAY_FIELDS = 5 };

static PyObject *fit_create(PyObject *module, PyObject *dict)
{
    hst_fit_contents contents = {.size = sizeof contents};
    hst_fit *fit = NULL;
    hst_error error;
    hst_status status = HST_OK;
    if (fields_read(dict, contents_fields, &contents))
        WITHOUT_GIL(status, hst_fit_create(&contents, &fit, &error));
    PyMem_Free((void *)contents.names);
    PyMem_Free((void *)contents.fitted_until);
    return status == HST_OK ? fit_object(fit) : raise_error(&error);
}

static PyObject *bytes_object(const void *items, int64_t count, size_t size)
{
    return items ? PyBytes_FromStringAndSize(items, (Py_ssize_t)count * (Py_ssize_t)size)
                 : Py_NewRef(Py_None);
}

static PyObject *list_object(const char *const *texts, int64_t count)
{
    PyObject *list = texts ? PyList_New(0) : Py_NewRef(Py_None);
    for (int64_t i = 0; texts && list && i < count; i++)
        list_add(&list, Py_BuildValue("y", texts[i]));
    return list;
}

/* What fit_create takes. */
static PyObject *fit_describe(PyObject *module, PyObject *capsule)
{
    hst_fit *fit;
    if (!fit_from(capsule, &fit))
        return NULL;
    const hst_fit_contents *own = hst_fit_describe(fit);
    int64_t count = (own->series ? own->series : 1) * (own->searches ? own->searches : 1);
    PyObject *arrays[ARRAY_FIELDS] = {
        list_object(own->names, own->series),
        list_object(own->fitted_until, own->searches),
        bytes_object(own->orders, count, sizeof *own->orders),
        bytes_object(own->findings, count, sizeof *own->findings),
        bytes_object(own->fitted_rows, own->searches, sizeof *own->fitted_rows),
    };
    PyObject *dict = fields_dict(contents_fields + ARRAY_FIELDS, own);
    for (int i = 0; i < ARRAY_FIELDS; i++)
        if (dict)
            dict_add(&dict, contents_fields[i].name, arrays[i]);
        else
            Py_XDECREF(arrays[i]);
    return dict;
}

/* From a file's path, or with a name from the bytes of its JSON. */
static PyObject *fit_load(PyObject *module, PyObject *arguments)
{
    const char *source;
    const char *name = NULL;
    if (!PyArg_ParseTuple(arguments, "y|s", &source, &name))
        return NULL;
    hst_fit *fit;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, name ? hst_fit_parse(source, strlen(source), name, &fit, &error)
                             : hst_fit_load(source, &fit, &error));
    return status == HST_OK ? fit_object(fit) : raise_error(&error);
}

/* To a file's path, or without one to bytes. */
static PyObject *fit_save(PyObject *module, PyObject *arguments)
{
    hst_fit *fit;
    const char *path = NULL;
    if (!PyArg_ParseTuple(arguments, "O&|y", fit_from, &fit, &path))
        return NULL;
    char *text = NULL;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status,
                path ? hst_fit_save(fit, path, &error) : hst_fit_format(fit, &text, &error));
    PyObject *result = status == HST_OK ? Py_BuildValue("y", text) : raise_error(&error);
    free(text);
    return result;
}

static int fallback_from(PyObject *order, void *result)
{
    hst_search_options *search = result;
    search->has_fallback = true;
    return PyArg_Parse(order, "d", &search->fallback);
}

static PyObject *fit_search(PyObject *module, PyObject *arguments)
{
    static const field fields[] = {
        FIELD(hst_search_options, has_criterion),
        FIELD(hst_search_options, criterion),
        FIELD(hst_search_options, window),
        FIELD(hst_search_options, until),
        FIELD(hst_search_options, refit_every),
        FIELD_WITH("fallback", hst_search_options, size, fallback_from),
        {0},
    };
    hst_search_options search = {.size = sizeof search};
    PyObject *dict;
    hst_panel *panel;
    panel_call call;
    if (!PyArg_ParseTuple(arguments, "OO&O&", &dict, panel_from, &panel, panel_call_from, &call))
        return NULL;
    hst_fit *fit = NULL;
    hst_status status = HST_OK;
    if (fields_read(dict, fields, &search))
        WITHOUT_GIL(status, hst_fit_search(&search, panel, &call.options, NULL, &fit, &call.error));
    return panel_call_finish(&call, status, fit_object(fit));
}

static PyObject *fit_select(PyObject *module, PyObject *arguments)
{
    hst_fit *fit;
    hst_panel *panel;
    panel_call call;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", fit_from, &fit, panel_from, &panel, panel_call_from,
                          &call))
        return NULL;
    hst_fit *selected = NULL;
    hst_status status;
    WITHOUT_GIL(status, hst_fit_select(fit, panel, &call.options, &selected, &call.error));
    return panel_call_finish(&call, status, fit_object(selected));
}

/* Each of these takes a fit, a panel, an array to fill and the options. */
typedef enum operation { TRANSFORM, INVERT, WARMUP, MARK_HISTORY } operation;

static PyObject *operate(PyObject *arguments, operation kind)
{
    hst_fit *fit;
    hst_panel *panel;
    view out;
    panel_call call;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&", fit_from, &fit, panel_from, &panel, output_from,
                          &out, panel_call_from, &call))
        return NULL;
    const hst_panel_options *options = &call.options;
    bool *rows = out.array.shape[0] > 0 ? out.array.data : NULL;
    int64_t steps = 0;
    hst_status status;
    WITHOUT_GIL(status, kind == TRANSFORM
                            ? hst_fit_transform(fit, panel, options, &out.array, NULL, &call.error)
                        : kind == INVERT
                            ? hst_fit_invert(fit, panel, options, &out.array, NULL, &call.error)
                        : kind == WARMUP
                            ? hst_fit_warmup(fit, panel, options, &steps, rows, &call.error)
                            : hst_fit_mark_history(fit, panel, rows, &call.error));
    view_release(&out);
    return panel_call_finish(&call, status, PyLong_FromLongLong(steps));
}

static PyObject *fit_transform(PyObject *module, PyObject *arguments)
{
    return operate(arguments, TRANSFORM);
}

static PyObject *fit_invert(PyObject *module, PyObject *arguments)
{
    return operate(arguments, INVERT);
}

static PyObject *fit_warmup(PyObject *module, PyObject *arguments)
{
    return operate(arguments, WARMUP);
}

static PyObject *fit_mark_history(PyObject *module, PyObject *arguments)
{
    return operate(arguments, MARK_HISTORY);
}

PyMethodDef fit_functions[] = {
    {"fit_create", fit_create, METH_O, NULL},
    {"fit_describe", fit_describe, METH_O, NULL},
    {"fit_load", fit_load, METH_VARARGS, NULL},
    {"fit_save", fit_save, METH_VARARGS, NULL},
    {"fit_search", fit_search, METH_VARARGS, NULL},
    {"fit_select", fit_select, METH_VARARGS, NULL},
    {"fit_transform", fit_transform, METH_VARARGS, NULL},
    {"fit_invert", fit_invert, METH_VARARGS, NULL},
    {"fit_warmup", fit_warmup, METH_VARARGS, NULL},
    {"fit_mark_history", fit_mark_history, METH_VARARGS, NULL},
    {0},
};
