/* Python's values as the library's: devices, arrays and lists. When a later argument is refused,
 * PyArg_ParseTuple calls a converter again with NULL, to let go of what it holds. */
#include "binding.h"

#include <string.h>

int device_from(PyObject *name, void *device)
{
    const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
    hst_error error;
    if (text && hst_device_open(text, device, &error) != HST_OK)
        return raise_error(&error) != NULL;
    return text != NULL;
}

int32_t sizes_from(PyObject *tuple, int64_t sizes[HST_MAX_RANK])
{
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count > HST_MAX_RANK) {
        PyErr_Format(PyExc_ValueError, "an array has %zd axes; the most is %d", count,
                     HST_MAX_RANK);
        return -1;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        sizes[i] = PyLong_AsLongLong(PyTuple_GetItem(tuple, i));
        if (sizes[i] == -1 && PyErr_Occurred())
            return -1;
    }
    return (int32_t)count;
}

static bool dtype_of(const Py_buffer *host, hst_dtype *dtype)
{
    static const struct {
        const char *codes;
        hst_dtype first;
        hst_dtype last;
    } kinds[] = {
        {"df", HST_F64, HST_F32},  {"bhilq", HST_I8, HST_I64}, {"BHILQ", HST_U8, HST_U64},
        {"?", HST_BOOL, HST_BOOL}, {"e", HST_F16, HST_F16},
    };
    *dtype = HST_BF16;
    if (host->itemsize == 2 && strstr(host->format, ":bfloat16:"))
        return true;
    const char *format = host->format + (host->format[0] == '=' || host->format[0] == '@');
    for (size_t i = 0; strlen(format) == 1 && i < sizeof kinds / sizeof *kinds; i++)
        for (*dtype = kinds[i].first; *dtype <= kinds[i].last; (*dtype)++)
            if (strchr(kinds[i].codes, *format) && hst_dtype_size(*dtype) == (size_t)host->itemsize)
                return true;
    return false;
}

static bool read_host(PyObject *object, int flags, view *held)
{
    const Py_buffer *host = &held->host;
    hst_array *array = &held->array;
    held->is_held = PyObject_GetBuffer(object, &held->host, flags) == 0;
    if (!held->is_held)
        return false;
    if (host->ndim > HST_MAX_RANK)
        return PyErr_Format(PyExc_ValueError, "an array has %d axes; the most is %d", host->ndim,
                            HST_MAX_RANK);
    if (!dtype_of(host, &array->dtype))
        return PyErr_Format(PyExc_TypeError, "an array has the unsupported format '%s'",
                            host->format);
    array->data = host->buf;
    array->rank = host->ndim;
    for (int axis = 0; axis < host->ndim; axis++) {
        array->shape[axis] = host->shape[axis];
        array->strides[axis] = host->strides[axis] / host->itemsize;
    }
    return true;
}

static bool read_device(PyObject *tuple, hst_array *array)
{
    PyObject *data, *buffer, *shape, *strides;
    if (!PyArg_ParseTuple(tuple, "OLO&OiOO", &data, &array->offset, device_from, &array->device,
                          &buffer, &array->dtype, &shape, &strides))
        return false;
    array->data = PyLong_AsVoidPtr(data);
    if (buffer != Py_None)
        array->buffer = PyCapsule_GetPointer(buffer, BUFFER_CAPSULE);
    if (PyErr_Occurred() || sizes_from(strides, array->strides) < 0)
        return false;
    array->rank = sizes_from(shape, array->shape);
    return array->rank >= 0;
}

void view_release(view *held)
{
    if (held->is_held)
        PyBuffer_Release(&held->host);
    held->is_held = false;
}

static int view_from(PyObject *object, int flags, view *held)
{
    if (object) {
        *held = (view){0};
        if (PyTuple_CheckExact(object) ? read_device(object, &held->array)
                                       : read_host(object, flags, held))
            return Py_CLEANUP_SUPPORTED;
    }
    view_release(held);
    return 0;
}

int input_from(PyObject *object, void *input)
{
    return view_from(object, PyBUF_RECORDS_RO, input);
}

int output_from(PyObject *object, void *output)
{
    return view_from(object, PyBUF_RECORDS, output);
}

static bool read_named(PyObject *tuple, hst_parameter *parameter, view *held)
{
    PyObject *value;
    int is_output;
    if (!PyArg_ParseTuple(tuple, "sOp", &parameter->name, &value, &is_output))
        return false;
    if (PyFloat_Check(value)) {
        parameter->value = PyFloat_AsDouble(value);
        return true;
    }
    if (PyUnicode_Check(value))
        return PyArg_Parse(value, "s", &parameter->text);
    parameter->array = &held->array;
    return is_output ? output_from(value, held) : input_from(value, held);
}

void named_values_release(named_values *values)
{
    for (size_t i = 0; values->views && i < values->count; i++)
        view_release(&values->views[i]);
    PyMem_Free(values->views);
    PyMem_Free(values->parameters);
    *values = (named_values){0};
}

static bool read_all_named(PyObject *tuple, named_values *values)
{
    Py_ssize_t count = PyTuple_Size(tuple);
    *values = (named_values){0};
    if (count < 0)
        return false;
    values->count = (size_t)count;
    values->parameters = PyMem_Calloc(values->count, sizeof *values->parameters);
    values->views = PyMem_Calloc(values->count, sizeof *values->views);
    if (!values->parameters || !values->views)
        return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++)
        if (!read_named(PyTuple_GetItem(tuple, i), &values->parameters[i], &values->views[i]))
            return false;
    return true;
}

int named_values_from(PyObject *tuple, void *values)
{
    if (tuple && read_all_named(tuple, values))
        return Py_CLEANUP_SUPPORTED;
    named_values_release(values);
    return 0;
}

int strings_from(PyObject *tuple, void *list)
{
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count < 0)
        return 0;
    const char **strings = *(const char ***)list = PyMem_Calloc((size_t)count + 1, sizeof *strings);
    if (!strings)
        return PyErr_NoMemory() != NULL;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "y", &strings[i]))
            return 0;
    return 1;
}
