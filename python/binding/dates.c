/* Dates and times in text, read by the command's own parser so that both take the same spellings.
 */
#include "binding.h"

#include "../../cli/csv/stamp.h"

#include <math.h>
#include <string.h>

/* The years of four digits fit 64 bits in this unit. */
#define MICROSECONDS_A_DAY INT64_C(86400000000)

typedef struct reading {
    field_order order;
    int year;
    Py_ssize_t dated; /* labels that have more than a time of day */
} reading;

static bool read_label(reading *how, const char *text, int64_t *microseconds)
{
    stamp parsed;
    long day = 0;
    if (!text_is_stamp(text) || !stamp_parse(text, &parsed) ||
        !stamp_day(&parsed, how->order, &how->year, &day))
        return false;
    if (parsed.field_count > 0) {
        day -= day_number(1970, 1, 1);
        how->dated++;
    }
    *microseconds = day * MICROSECONDS_A_DAY + llround(1e6 * (parsed.seconds - parsed.offset));
    return true;
}

/* Gives the bytes of 64-bit counts of microseconds, and whether they are from 1970 rather than from
 * midnight; or None if the labels are not all dates in this order of fields, or all times of day.
 */
static PyObject *dates_read(PyObject *module, PyObject *arguments)
{
    PyObject *labels;
    int order;
    if (!PyArg_ParseTuple(arguments, "O!i", &PyList_Type, &labels, &order))
        return NULL;
    if (order < 0 || order >= FIELD_ORDERS)
        return PyErr_Format(PyExc_ValueError, "%d is not an order of fields", order);
    Py_ssize_t count = PyList_Size(labels);
    PyObject *times = PyBytes_FromStringAndSize(NULL, count * (Py_ssize_t)sizeof(int64_t));
    if (!times)
        return NULL;
    reading how = {.order = (field_order)order, .year = 2000};
    bool is_read = true;
    for (Py_ssize_t i = 0; is_read && i < count; i++) {
        const char *text = PyUnicode_AsUTF8AndSize(PyList_GetItem(labels, i), NULL);
        int64_t time = 0;
        is_read = text && read_label(&how, text, &time);
        memcpy(PyBytes_AsString(times) + (size_t)i * sizeof time, &time, sizeof time);
    }
    if (is_read && (how.dated == 0 || how.dated == count))
        return Py_BuildValue("NN", times, PyBool_FromLong(how.dated > 0));
    Py_DECREF(times);
    /* Text that is not Unicode is no date. */
    if (PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_UnicodeError))
        PyErr_Clear();
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

PyMethodDef date_functions[] = {
    {"dates_read", dates_read, METH_VARARGS, NULL},
    {0},
};
