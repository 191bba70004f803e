/* DLPack's capsules, in the layout of its version 1 and in the unversioned one before it.
 *
 * A capsule owns its tensor until a consumer renames it, and then the consumer calls the deleter.
 */
#include "binding.h"

#include <stdlib.h>

typedef struct tensor {
    void *data;
    int32_t device_type;
    int32_t device_index;
    int32_t rank;
    uint8_t type_code;
    uint8_t bits;
    uint16_t lanes;
    int64_t *shape;
    int64_t *strides; /* in elements; NULL for rows without gaps */
    uint64_t offset;  /* in bytes */
} tensor;

typedef struct unversioned {
    tensor values;
    void *owner;
    void (*deleter)(struct unversioned *self);
} unversioned;

typedef struct versioned {
    uint32_t major;
    uint32_t minor;
    void *owner;
    void (*deleter)(struct versioned *self);
    uint64_t flags;
    tensor values;
} versioned;

enum { MAJOR = 1, MINOR = 0 };

#define UNVERSIONED "dltensor"
#define VERSIONED "dltensor_versioned"
#define USED "used_"

static void delete_unconsumed(PyObject *capsule)
{
    /* A deleter may run Python, which must not see an exception that is on its way. */
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    if (PyCapsule_IsValid(capsule, VERSIONED)) {
        versioned *managed = PyCapsule_GetPointer(capsule, VERSIONED);
        if (managed->deleter)
            managed->deleter(managed);
    } else if (PyCapsule_IsValid(capsule, UNVERSIONED)) {
        unversioned *managed = PyCapsule_GetPointer(capsule, UNVERSIONED);
        if (managed->deleter)
            managed->deleter(managed);
    }
    PyErr_Restore(type, value, traceback);
}

typedef struct loan {
    union {
        unversioned old;
        versioned current;
    } managed;
    int64_t shape[HST_MAX_RANK];
    int64_t strides[HST_MAX_RANK];
} loan;

/* A consumer may call from any thread, and after the interpreter has gone. */
static void end_loan(void *lent, PyObject *owner)
{
    free(lent);
    if (!Py_IsInitialized())
        return;
    PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF(owner);
    PyGILState_Release(state);
}

static void delete_unversioned(unversioned *self)
{
    end_loan(self, self->owner);
}

static void delete_versioned(versioned *self)
{
    end_loan(self, self->owner);
}

static PyObject *dlpack_export(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"owner",   "data",  "device",       "dtype", "shape",
                            "strides", "flags", "is_versioned", NULL};
    PyObject *owner, *data, *shape, *strides;
    tensor values = {.lanes = 1};
    uint64_t flags;
    int is_versioned;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "OO(ii)(bb)OOKp", names, &owner, &data,
                                     &values.device_type, &values.device_index, &values.type_code,
                                     &values.bits, &shape, &strides, &flags, &is_versioned))
        return NULL;
    loan *lent = malloc(sizeof *lent);
    if (!lent)
        return PyErr_NoMemory();
    values.data = PyLong_AsVoidPtr(data);
    values.shape = lent->shape;
    values.strides = lent->strides;
    values.rank = sizes_from(strides, lent->strides) < 0 ? -1 : sizes_from(shape, lent->shape);
    if (is_versioned)
        lent->managed.current = (versioned){MAJOR, MINOR, owner, delete_versioned, flags, values};
    else
        lent->managed.old = (unversioned){values, owner, delete_unversioned};
    const char *name = is_versioned ? VERSIONED : UNVERSIONED;
    PyObject *capsule = PyErr_Occurred() ? NULL : PyCapsule_New(lent, name, delete_unconsumed);
    if (capsule)
        Py_INCREF(owner);
    else
        free(lent);
    return capsule;
}

/* The tensor moves to a capsule of ours, which nobody else sees, and which deletes it. */
static PyObject *dlpack_import(PyObject *module, PyObject *capsule)
{
    bool is_versioned = PyCapsule_IsValid(capsule, VERSIONED);
    if (!is_versioned && !PyCapsule_IsValid(capsule, UNVERSIONED))
        return PyErr_Format(PyExc_BufferError, "__dlpack__ gave %R, not an unused DLPack capsule",
                            capsule);
    const char *name = is_versioned ? VERSIONED : UNVERSIONED;
    void *managed = PyCapsule_GetPointer(capsule, name);
    if (!managed)
        return NULL;
    const versioned *current = is_versioned ? managed : NULL;
    if (current && current->major != MAJOR)
        return PyErr_Format(PyExc_BufferError,
                            "the array is of DLPack %u.%u, and hurstle reads %d.x", current->major,
                            current->minor, MAJOR);
    const tensor *values = current ? &current->values : &((unversioned *)managed)->values;
    PyObject *owner = PyCapsule_New(managed, name, delete_unconsumed);
    if (!owner)
        return NULL;
    PyCapsule_SetName(capsule, is_versioned ? USED VERSIONED : USED UNVERSIONED);
    PyObject *strides =
        values->strides ? sizes_object(values->strides, values->rank) : Py_NewRef(Py_None);
    // clang-format off
    return Py_BuildValue("{sN sN s(ii) s(iii) sN sN sK}",
        "owner", owner,
        "data", PyLong_FromSize_t((uintptr_t)values->data + values->offset),
        "device", values->device_type, values->device_index,
        "dtype", values->type_code, values->bits, values->lanes,
        "shape", sizes_object(values->shape, values->rank),
        "strides", strides,
        "flags", current ? current->flags : 0);
    // clang-format on
}

PyMethodDef dlpack_functions[] = {
    {"dlpack_export", (PyCFunction)(void (*)(void))dlpack_export, METH_VARARGS | METH_KEYWORDS,
     NULL},
    {"dlpack_import", dlpack_import, METH_O, NULL},
    {0},
};
