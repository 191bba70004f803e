#include "fields.h"

#include <string.h>

static bool read_member(PyObject *value, const field *member, void *at)
{
    switch (member->kind) {
    case 'O':
        return member->convert(value, at);
    case '?':
        *(bool *)at = PyObject_IsTrue(value) > 0;
        return !PyErr_Occurred();
    case 's':
        return PyArg_Parse(value, PyBytes_Check(value) ? "y" : "s", at);
    case 'Q':
        return PyArg_Parse(value, "K", at);
    case 'q':
        return PyArg_Parse(value, "L", at);
    default:
        return PyArg_Parse(value, member->kind == 'd' ? "d" : "i", at);
    }
}

bool fields_read(PyObject *dict, const field *fields, void *into)
{
    if (!PyDict_Check(dict))
        return PyErr_Format(PyExc_TypeError, "options must be a dict, not %R", dict);
    PyObject *key, *value;
    for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &key, &value);) {
        const char *name = PyUnicode_AsUTF8AndSize(key, NULL);
        if (!name)
            return false;
        const field *member = fields;
        while (member->name && strcmp(member->name, name) != 0)
            member++;
        if (!member->name)
            return PyErr_Format(PyExc_TypeError, "there is no option named %R", key);
        if (value != Py_None && !read_member(value, member, (char *)into + member->offset))
            return false;
    }
    return true;
}

static PyObject *member_object(const field *member, const void *at)
{
    switch (member->kind) {
    case '?':
        return PyBool_FromLong(*(const bool *)at);
    case 's':
        return text_object(*(const char *const *)at);
    case 'Q':
        return PyLong_FromUnsignedLongLong(*(const uint64_t *)at);
    case 'q':
        return PyLong_FromLongLong(*(const int64_t *)at);
    case 'd':
        return PyFloat_FromDouble(*(const double *)at);
    default:
        return PyLong_FromLong(*(const int32_t *)at);
    }
}

void dict_add(PyObject **dict, const char *name, PyObject *value)
{
    if (*dict && (!value || PyDict_SetItemString(*dict, name, value) < 0))
        Py_CLEAR(*dict);
    Py_XDECREF(value);
}

PyObject *fields_dict(const field *fields, const void *from)
{
    PyObject *dict = PyDict_New();
    for (; dict && fields->name; fields++)
        dict_add(&dict, fields->name, member_object(fields, (const char *)from + fields->offset));
    return dict;
}

PyObject *fields_dtype(const field *fields, size_t size)
{
    PyObject *names = PyList_New(0);
    PyObject *formats = PyList_New(0);
    PyObject *offsets = PyList_New(0);
    for (; fields->name; fields++) {
        size_t count = fields->kind == 'd' ? fields->size / sizeof(double) : 1;
        list_add(&names, text_object(fields->name));
        list_add(&formats, count > 1 ? PyUnicode_FromFormat("%zud", count)
                                     : PyUnicode_FromFormat("%c", fields->kind));
        list_add(&offsets, PyLong_FromSize_t(fields->offset));
    }
    return Py_BuildValue("{sNsNsNsn}", "names", names, "formats", formats, "offsets", offsets,
                         "itemsize", (Py_ssize_t)size);
}
