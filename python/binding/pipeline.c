/* Pipelines whose source and sink are Python functions. Those keep their own exceptions: one that
 * reaches this file is dropped, and stops the run.
 *
 * A pipeline holds threads, so it is freed by pipeline_free and not when its capsule goes. */
#include "fields.h"

#define PIPELINE_CAPSULE "hurstle.pipeline"

static int pipeline_from(PyObject *capsule, void *pipeline)
{
    return (*(hst_pipeline **)pipeline = PyCapsule_GetPointer(capsule, PIPELINE_CAPSULE)) != NULL;
}

static PyObject *pipeline_create(PyObject *module, PyObject *arguments)
{
    hst_device *device;
    hst_pipeline_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "O&L", device_from, &device, &options.depth))
        return NULL;
    hst_pipeline *pipeline;
    hst_error error;
    if (hst_pipeline_create(device, &options, &pipeline, &error) != HST_OK)
        return raise_error(&error);
    PyObject *capsule = PyCapsule_New(pipeline, PIPELINE_CAPSULE, NULL);
    if (!capsule)
        hst_pipeline_free(pipeline);
    return capsule;
}

static PyObject *pipeline_free(PyObject *module, PyObject *capsule)
{
    hst_pipeline *pipeline;
    if (!pipeline_from(capsule, &pipeline))
        return NULL;
    PyCapsule_SetName(capsule, "hurstle.freed_pipeline");
    PyThreadState *saved = PyEval_SaveThread();
    hst_pipeline_free(pipeline);
    PyEval_RestoreThread(saved);
    Py_XDECREF((PyObject *)PyCapsule_GetContext(capsule));
    return Py_NewRef(Py_None);
}

static hst_status leave_python(PyGILState_STATE state, hst_status status, hst_error *error)
{
    if (PyErr_Occurred()) {
        PyErr_Clear();
        *error = (hst_error){HST_CANCELLED, "a Python function raised an exception"};
        status = HST_CANCELLED;
    }
    PyGILState_Release(state);
    return status;
}

/* The array has its port's type and rank. */
static hst_status fill_port(hst_item *item, size_t position, const hst_array *from,
                            hst_error *error)
{
    hst_array to = *from;
    hst_status status = hst_item_array(item, position, from->shape, &to.data, error);
    if (status != HST_OK)
        return status;
    to.offset = 0;
    to.device = NULL;
    to.buffer = NULL;
    int64_t stride = 1;
    for (int axis = to.rank - 1; axis >= 0; axis--) {
        to.strides[axis] = stride;
        stride *= to.shape[axis];
    }
    return hst_array_copy(&to, from, NULL, error);
}

/* The source gives None when it has waited a while and has no item yet. */
static PyObject *await_arrays(PyObject *source, const hst_item *item)
{
    while (!hst_item_is_cancelled(item)) {
        PyObject *arrays = PyObject_CallNoArgs(source);
        if (arrays != Py_None)
            return arrays;
        Py_DECREF(arrays);
    }
    return NULL;
}

static hst_status read_item(void *source, int64_t index, hst_item *item, hst_error *error)
{
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *arrays = await_arrays(source, item);
    Py_ssize_t count = arrays ? PyTuple_Size(arrays) : -1;
    if (count == 0)
        hst_item_end(item);
    hst_status status = arrays ? HST_OK : HST_CANCELLED;
    view from;
    for (Py_ssize_t i = 0;
         status == HST_OK && i < count && input_from(PyTuple_GetItem(arrays, i), &from); i++) {
        WITHOUT_GIL(status, fill_port(item, (size_t)i, &from.array, error));
        view_release(&from);
    }
    Py_XDECREF(arrays);
    return leave_python(state, status, error);
}

static PyObject *pipeline_add_source(PyObject *module, PyObject *arguments)
{
    PyObject *capsule, *source, *layouts;
    hst_pipeline *pipeline;
    if (!PyArg_ParseTuple(arguments, "OOO!", &capsule, &source, &PyTuple_Type, &layouts) ||
        !pipeline_from(capsule, &pipeline))
        return NULL;
    hst_port ports[HST_MAX_PORTS] = {0};
    Py_ssize_t count = PyTuple_Size(layouts);
    if (count > HST_MAX_PORTS)
        return PyErr_Format(PyExc_ValueError, "an item has %zd arrays; the most is %d", count,
                            HST_MAX_PORTS);
    for (Py_ssize_t i = 0; i < count; i++)
        if (!PyArg_ParseTuple(PyTuple_GetItem(layouts, i), "ii", &ports[i].dtype, &ports[i].rank))
            return NULL;
    hst_error error;
    hst_status status =
        hst_pipeline_add_source(pipeline, read_item, source, ports, (size_t)count, &error);
    if (status == HST_OK)
        PyCapsule_SetContext(capsule, Py_NewRef(source));
    return none_unless(status, &error);
}

static int path_options_from(PyObject *dict, void *options)
{
    static const field fields[] = {
        FIELD(hst_path_options, seed),  FIELD(hst_path_options, first_path),
        FIELD(hst_path_options, paths), FIELD(hst_path_options, batch),
        FIELD(hst_path_options, piece), {0},
    };
    return fields_read(dict, fields, options);
}

static PyObject *pipeline_add_simulation(PyObject *module, PyObject *arguments)
{
    hst_pipeline *pipeline;
    simulation_request request;
    hst_path_options paths = {.size = sizeof paths};
    if (!PyArg_ParseTuple(arguments, "O&O&O&", pipeline_from, &pipeline, simulation_request_from,
                          &request, path_options_from, &paths))
        return NULL;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_pipeline_add_simulation(pipeline, &request.options, &paths, &error));
    simulation_request_release(&request);
    return none_unless(status, &error);
}

static PyObject *pipeline_add_stage(PyObject *module, PyObject *arguments)
{
    hst_pipeline *pipeline;
    const hst_stage *stage;
    named_values values;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", pipeline_from, &pipeline, stage_from, &stage,
                          named_values_from, &values))
        return NULL;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status,
                hst_pipeline_add_stage(pipeline, stage, values.parameters, values.count, &error));
    named_values_release(&values);
    return none_unless(status, &error);
}

static int diff_options_from(PyObject *dict, void *options)
{
    static const field fields[] = {
        FIELD(hst_diff_options, d),           FIELD(hst_diff_options, threshold),
        FIELD(hst_diff_options, window),      FIELD(hst_diff_options, expanding),
        FIELD(hst_diff_options, whole_first), FIELD(hst_diff_options, warmup),
        FIELD(hst_diff_options, method),      FIELD(hst_diff_options, dtype),
        FIELD(hst_diff_options, length),      {0},
    };
    *(hst_diff_options *)options = (hst_diff_options){.size = sizeof(hst_diff_options)};
    return fields_read(dict, fields, options);
}

static PyObject *pipeline_add_diff(PyObject *module, PyObject *arguments)
{
    hst_pipeline *pipeline;
    hst_diff_options options;
    hst_row_span span;
    if (!PyArg_ParseTuple(arguments, "O&O&i", pipeline_from, &pipeline, diff_options_from, &options,
                          &span))
        return NULL;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_pipeline_add_diff(pipeline, &options, span, &error));
    return none_unless(status, &error);
}

static PyObject *pipeline_feed_back(PyObject *module, PyObject *arguments)
{
    hst_pipeline *pipeline;
    Py_ssize_t stages;
    int64_t rounds, every;
    if (!PyArg_ParseTuple(arguments, "O&nLL", pipeline_from, &pipeline, &stages, &rounds, &every))
        return NULL;
    hst_error error;
    return none_unless(hst_pipeline_feed_back(pipeline, (size_t)stages, rounds, every, &error),
                       &error);
}

static hst_status write_item(void *sink, int64_t index, const hst_array *arrays, size_t count,
                             hst_error *error)
{
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++)
        list_add(&list, Py_BuildValue("NiN", PyLong_FromVoidPtr(arrays[i].data), arrays[i].dtype,
                                      sizes_object(arrays[i].shape, arrays[i].rank)));
    if (list)
        Py_XDECREF(PyObject_CallFunctionObjArgs(sink, list, NULL));
    Py_XDECREF(list);
    return leave_python(state, HST_OK, error);
}

static PyObject *pipeline_run(PyObject *module, PyObject *arguments)
{
    hst_pipeline *pipeline;
    PyObject *sink;
    if (!PyArg_ParseTuple(arguments, "O&O", pipeline_from, &pipeline, &sink))
        return NULL;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_pipeline_run(pipeline, write_item, sink, &error));
    return none_unless(status, &error);
}

static PyObject *pipeline_cancel(PyObject *module, PyObject *capsule)
{
    /* The run's own thread may just have freed it. */
    if (PyCapsule_IsValid(capsule, PIPELINE_CAPSULE))
        hst_pipeline_cancel(PyCapsule_GetPointer(capsule, PIPELINE_CAPSULE));
    return Py_NewRef(Py_None);
}

static PyObject *pipeline_report(PyObject *module, PyObject *capsule)
{
    hst_pipeline *pipeline;
    return pipeline_from(capsule, &pipeline) ? text_object(hst_pipeline_report(pipeline)) : NULL;
}

PyMethodDef pipeline_functions[] = {
    {"pipeline_create", pipeline_create, METH_VARARGS, NULL},
    {"pipeline_free", pipeline_free, METH_O, NULL},
    {"pipeline_add_source", pipeline_add_source, METH_VARARGS, NULL},
    {"pipeline_add_simulation", pipeline_add_simulation, METH_VARARGS, NULL},
    {"pipeline_add_stage", pipeline_add_stage, METH_VARARGS, NULL},
    {"pipeline_add_diff", pipeline_add_diff, METH_VARARGS, NULL},
    {"pipeline_feed_back", pipeline_feed_back, METH_VARARGS, NULL},
    {"pipeline_run", pipeline_run, METH_VARARGS, NULL},
    {"pipeline_cancel", pipeline_cancel, METH_O, NULL},
    {"pipeline_report", pipeline_report, METH_O, NULL},
    {0},
};
