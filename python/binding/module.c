/* The module, and the values that it gives back. */
#include "binding.h"

#include <string.h>

static PyObject *exception_for(hst_status status)
{
    switch (status) {
    case HST_INVALID:
    case HST_COMPILE_ERROR:
        return PyExc_ValueError;
    case HST_OUT_OF_MEMORY:
        return PyExc_MemoryError;
    case HST_IO_ERROR:
        return PyExc_OSError;
    default:
        return PyExc_RuntimeError;
    }
}

PyObject *raise_error(const hst_error *error)
{
    return PyErr_Format(exception_for(error->status), "%s", error->message);
}

PyObject *none_unless(hst_status status, const hst_error *error)
{
    return status == HST_OK ? Py_NewRef(Py_None) : raise_error(error);
}

PyObject *text_object(const char *text)
{
    if (!text)
        return Py_NewRef(Py_None);
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

void list_add(PyObject **list, PyObject *item)
{
    if (*list && (!item || PyList_Append(*list, item) < 0))
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

static PyObject *as_tuple(PyObject *list)
{
    PyObject *tuple = list ? PyList_AsTuple(list) : NULL;
    Py_XDECREF(list);
    return tuple;
}

PyObject *texts_object(const char *const *texts, size_t count)
{
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++)
        list_add(&list, text_object(texts[i]));
    return as_tuple(list);
}

PyObject *sizes_object(const int64_t *sizes, int32_t count)
{
    PyObject *list = PyList_New(0);
    for (int32_t i = 0; list && i < count; i++)
        list_add(&list, PyLong_FromLongLong(sizes[i]));
    return as_tuple(list);
}

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "hurstle._core", .m_size = -1};

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    PyMethodDef *const tables[] = {
        device_functions,    dlpack_functions,    file_functions,     fit_functions,
        footprint_functions, live_functions,      table_functions,    measure_functions,
        model_functions,     pipeline_functions,  simulate_functions, stage_functions,
        verify_functions,    operation_functions, xla_functions,      diff_functions};
    PyObject *module = PyModule_Create(&definition);
    bool is_good =
        module && PyModule_AddStringConstant(module, "version", hst_version()) == 0 &&
        PyModule_AddIntConstant(module, "stream_version", hst_random_stream_version()) == 0;
    for (size_t i = 0; is_good && i < sizeof tables / sizeof(PyMethodDef *); i++)
        is_good = PyModule_AddFunctions(module, tables[i]) == 0;
    if (!is_good)
        Py_CLEAR(module);
    return module;
}
