/* Devices, their memory, and copies. */
#include "fields.h"

static PyObject *device_open(PyObject *module, PyObject *arguments)
{
    const char *name;
    if (!PyArg_ParseTuple(arguments, "s", &name))
        return NULL;
    hst_device *device;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_device_open(name, &device, &error));
    return status == HST_OK ? text_object(hst_device_name(device)) : raise_error(&error);
}

static const field job_fields[] = {
    FIELD(hst_job, kind),
    FIELD(hst_job, dtype),
    FIELD_WITH("home", hst_job, home, device_from),
    FIELD(hst_job, method),
    FIELD(hst_job, series),
    FIELD(hst_job, length),
    FIELD(hst_job, window),
    FIELD(hst_job, kept),
    FIELD(hst_job, components),
    FIELD(hst_job, is_shard),
    FIELD(hst_job, may_repeat),
    {0},
};

static PyObject *job_repays_gpu(PyObject *module, PyObject *members)
{
    hst_job job = {.size = sizeof job};
    return fields_read(members, job_fields, &job) ? PyBool_FromLong(hst_job_repays_gpu(&job))
                                                  : NULL;
}

static PyObject *device_choose(PyObject *module, PyObject *arguments)
{
    const char *name;
    PyObject *members;
    hst_job job = {.size = sizeof job};
    if (!PyArg_ParseTuple(arguments, "sO", &name, &members) ||
        !fields_read(members, job_fields, &job))
        return NULL;
    hst_device *device;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_device_choose(name, &job, &device, &error));
    return status == HST_OK ? text_object(hst_device_name(device)) : raise_error(&error);
}

static PyObject *device_count(PyObject *module, PyObject *arguments)
{
    hst_device_kind kind;
    if (!PyArg_ParseTuple(arguments, "i", &kind))
        return NULL;
    int count;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_device_count(kind, &count, &error));
    return status == HST_OK ? PyLong_FromLong(count) : raise_error(&error);
}

static PyObject *device_describe(PyObject *module, PyObject *name)
{
    static const field fields[] = {
        FIELD(hst_device_info, is_gpu),
        FIELD(hst_device_info, has_f64),
        FIELD(hst_device_info, has_compiler),
        FIELD(hst_device_info, compute_major),
        FIELD(hst_device_info, compute_minor),
        FIELD(hst_device_info, multiprocessors),
        FIELD(hst_device_info, total_bytes),
        FIELD(hst_device_info, free_bytes),
        {0},
    };
    hst_device *device;
    if (!device_from(name, &device))
        return NULL;
    hst_device_info info = {.size = sizeof info};
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_device_describe(device, &info, &error));
    if (status != HST_OK)
        return raise_error(&error);
    PyObject *dict = fields_dict(fields, &info);
    dict_add(&dict, "model", text_object(info.model));
    dict_add(&dict, "driver", text_object(info.driver));
    dict_add(&dict, "compiler", text_object(info.compiler));
    return dict;
}

static PyObject *device_context(PyObject *module, PyObject *name)
{
    hst_device *device;
    return device_from(name, &device) ? PyLong_FromVoidPtr(hst_device_native(device)) : NULL;
}

static PyObject *set_threads(PyObject *module, PyObject *arguments)
{
    int threads;
    hst_error error;
    if (!PyArg_ParseTuple(arguments, "i", &threads))
        return NULL;
    return none_unless(hst_cpu_set_threads(threads, &error), &error);
}

static void free_buffer(PyObject *capsule)
{
    hst_buffer_free(PyCapsule_GetPointer(capsule, BUFFER_CAPSULE));
}

static PyObject *buffer_create(PyObject *module, PyObject *arguments)
{
    hst_device *device;
    int64_t bytes;
    if (!PyArg_ParseTuple(arguments, "O&L", device_from, &device, &bytes))
        return NULL;
    hst_buffer *buffer;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_buffer_create(device, bytes, NULL, &buffer, &error));
    if (status != HST_OK)
        return raise_error(&error);
    PyObject *capsule = PyCapsule_New(buffer, BUFFER_CAPSULE, free_buffer);
    if (capsule)
        return Py_BuildValue("NN", capsule, PyLong_FromVoidPtr(hst_buffer_data(buffer)));
    hst_buffer_free(buffer);
    return NULL;
}

static PyObject *memory_describe(PyObject *module, PyObject *name)
{
    static const field fields[] = {
        FIELD(hst_memory_info, used_bytes),
        FIELD(hst_memory_info, cached_bytes),
        FIELD(hst_memory_info, cap_bytes),
        {0},
    };
    hst_device *device;
    if (!device_from(name, &device))
        return NULL;
    hst_memory_info info = {.size = sizeof info};
    hst_error error;
    if (hst_memory_describe(device, HST_MEMORY_DEVICE, &info, &error) != HST_OK)
        return raise_error(&error);
    return fields_dict(fields, &info);
}

static PyObject *memory_trim(PyObject *module, PyObject *name)
{
    hst_device *device;
    if (!device_from(name, &device))
        return NULL;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_memory_trim(device, &error));
    return none_unless(status, &error);
}

static PyObject *copy(PyObject *module, PyObject *arguments)
{
    view to, from;
    if (!PyArg_ParseTuple(arguments, "O&O&", output_from, &to, input_from, &from))
        return NULL;
    hst_error error;
    hst_status status;
    WITHOUT_GIL(status, hst_array_copy(&to.array, &from.array, NULL, &error));
    view_release(&to);
    view_release(&from);
    return none_unless(status, &error);
}

PyMethodDef device_functions[] = {
    {"device_open", device_open, METH_VARARGS, NULL},
    {"device_choose", device_choose, METH_VARARGS, NULL},
    {"job_repays_gpu", job_repays_gpu, METH_O, NULL},
    {"device_count", device_count, METH_VARARGS, NULL},
    {"device_describe", device_describe, METH_O, NULL},
    {"device_context", device_context, METH_O, NULL},
    {"set_threads", set_threads, METH_VARARGS, NULL},
    {"buffer_create", buffer_create, METH_VARARGS, NULL},
    {"memory_describe", memory_describe, METH_O, NULL},
    {"memory_trim", memory_trim, METH_O, NULL},
    {"copy", copy, METH_VARARGS, NULL},
    {0},
};
