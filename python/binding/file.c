/* Files that appear complete or not at all. */
#include "binding.h"

/* An exception stays set on the thread, for file_create to raise. */
static hst_status call_writer(void *writer, int descriptor, hst_error *error)
{
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *result = PyObject_CallFunction(writer, "i", descriptor);
    Py_XDECREF(result);
    PyGILState_Release(state);
    return result ? HST_OK : HST_CANCELLED;
}

static PyObject *file_create(PyObject *module, PyObject *arguments)
{
    const char *path;
    int replace;
    PyObject *writer;
    if (!PyArg_ParseTuple(arguments, "ypO", &path, &replace, &writer))
        return NULL;
    hst_status status;
    WITHOUT_GIL(status, hst_file_create(path, replace, call_writer, writer, NULL));
    if (status == HST_OK)
        return Py_NewRef(Py_None);
    return status == HST_CANCELLED ? NULL : PyErr_SetFromErrnoWithFilename(PyExc_OSError, path);
}

PyMethodDef file_functions[] = {
    {"file_create", file_create, METH_VARARGS, NULL},
    {0},
};
