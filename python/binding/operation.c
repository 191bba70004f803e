/* Operations, their plans and the frameworks' streams; and running one from Python. The lists here
 * only grow at their heads, so they need no lock that a fork could leave held. Two threads may both
 * add the same entry, which does no harm. */
#include "operation.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPERATION_CAPSULE "hurstle.operation"

typedef struct device_plan {
    struct device_plan *next;
    hst_device *device;
    int64_t variant;
    void *plan;
} device_plan;

struct operation {
    const operation_kind *kind;
    PyObject *dict;
    void *settings;
    device_plan *_Atomic plans;
};

/* A stream is adopted once and for good, since scratch is reused without a fence only on the same
 * hst_stream. The frameworks keep theirs in pools. */
typedef struct place {
    struct place *next;
    int card;
    void *native;
    hst_device *device;
    hst_stream *stream;
} place;

static place *_Atomic places;

hst_status fail(hst_error *error, hst_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PyOS_vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return error->status = status;
}

size_t strings_count(const char *const *strings)
{
    size_t count = 0;
    while (strings && strings[count])
        count++;
    return count;
}

void set_row_major(hst_array *array)
{
    int64_t stride = 1;
    for (int axis = array->rank; axis-- > 0; stride *= array->shape[axis])
        array->strides[axis] = stride;
}

static hst_status open_place(place *made, hst_error *error)
{
    if (made->card == HOST_CARD)
        return hst_device_open("cpu", &made->device, error);
    char name[32];
    PyOS_snprintf(name, sizeof name, "cuda:%d", made->card);
    hst_status status = hst_device_open(name, &made->device, error);
    return status == HST_OK ? hst_stream_adopt(made->device, made->native, &made->stream, error)
                            : status;
}

hst_status operands_place(operands *call, int card, void *native, hst_error *error)
{
    call->device = NULL;
    place *found = atomic_load(&places);
    while (found && (found->card != card || found->native != native))
        found = found->next;
    if (!found) {
        found = malloc(sizeof *found);
        if (!found)
            return fail(error, HST_OUT_OF_MEMORY, "no memory for a stream");
        *found = (place){.card = card, .native = native};
        hst_status status = open_place(found, error);
        if (status != HST_OK) {
            free(found);
            return status;
        }
        while (!atomic_compare_exchange_weak(&places, &found->next, found))
            continue;
    }
    call->device = found->device;
    call->stream = found->stream;
    return HST_OK;
}

hst_status operands_expect(const operands *call, size_t inputs, size_t outputs, size_t integers,
                           size_t numbers, hst_error *error)
{
    if (call->input_count == inputs && call->output_count == outputs &&
        call->integer_count == integers && call->number_count == numbers)
        return HST_OK;
    return fail(error, HST_INVALID,
                "the operator takes %zu inputs, %zu outputs, %zu integers and %zu numbers, but is "
                "given %zu, %zu, %zu and %zu",
                inputs, outputs, integers, numbers, call->input_count, call->output_count,
                call->integer_count, call->number_count);
}

hst_status operation_run(operation *self, const operands *call, hst_error *error)
{
    int64_t variant = self->kind->variant ? self->kind->variant(call) : 0;
    device_plan *found = atomic_load(&self->plans);
    while (found && (found->device != call->device || found->variant != variant))
        found = found->next;
    if (!found) {
        found = malloc(sizeof *found);
        if (!found)
            return fail(error, HST_OUT_OF_MEMORY, "no memory for a plan");
        *found = (device_plan){.device = call->device, .variant = variant};
        hst_status status = self->kind->plan(self->settings, call, &found->plan, error);
        if (status != HST_OK) {
            free(found);
            return status;
        }
        while (!atomic_compare_exchange_weak(&self->plans, &found->next, found))
            continue;
    }
    return self->kind->run(self->settings, found->plan, call, error);
}

static void operation_free(operation *self)
{
    for (device_plan *each = atomic_load(&self->plans), *next; each; each = next) {
        next = each->next;
        self->kind->free(each->plan);
        free(each);
    }
    if (self->kind->release)
        self->kind->release(self->settings);
    Py_DECREF(self->dict);
    free(self->settings);
    free(self);
}

static void free_capsule(PyObject *capsule)
{
    operation_free(PyCapsule_GetPointer(capsule, OPERATION_CAPSULE));
}

int operation_from(PyObject *capsule, void *found)
{
    *(operation **)found = PyCapsule_GetPointer(capsule, OPERATION_CAPSULE);
    return *(operation **)found != NULL;
}

static const operation_kind *kind_named(const char *name)
{
    const operation_kind *const kinds[] = {
        &simulate_kind, &diff_kind,  &undiff_kind, &estimate_kind,
        &unitroot_kind, &order_kind, &stage_kind,  NULL};
    const operation_kind *const *kind = kinds;
    while (*kind && strcmp((*kind)->name, name) != 0)
        kind++;
    return *kind;
}

/* The dict must not change afterwards. */
static PyObject *operation_create(PyObject *module, PyObject *arguments)
{
    const char *name;
    PyObject *dict;
    if (!PyArg_ParseTuple(arguments, "sO", &name, &dict))
        return NULL;
    const operation_kind *kind = kind_named(name);
    if (!kind)
        return PyErr_Format(PyExc_ValueError, "there is no operation named %s", name);
    operation *self = malloc(sizeof *self);
    void *settings = calloc(1, kind->settings_size);
    if (!self || !settings) {
        free(self);
        free(settings);
        return PyErr_NoMemory();
    }
    *self = (operation){.kind = kind, .dict = Py_NewRef(dict), .settings = settings};
    PyObject *capsule =
        kind->read(dict, settings) ? PyCapsule_New(self, OPERATION_CAPSULE, free_capsule) : NULL;
    if (!capsule)
        operation_free(self);
    return capsule;
}

static bool count_from(PyObject *list, size_t *count)
{
    Py_ssize_t size = PyList_Size(list);
    if (size > MAX_OPERANDS)
        PyErr_Format(PyExc_ValueError, "an operator takes at most %d arguments of a kind, not %zd",
                     MAX_OPERANDS, size);
    *count = (size_t)size;
    return size >= 0 && size <= MAX_OPERANDS;
}

/* Each is the tuple (address, dtype, shape, strides), whose strides may be None. */
static bool arrays_from(PyObject *list, hst_device *device, hst_array *arrays, size_t *count)
{
    if (!count_from(list, count))
        return false;
    for (size_t i = 0; i < *count; i++) {
        PyObject *data, *shape, *strides;
        hst_array *array = &arrays[i];
        *array = (hst_array){.device = device};
        if (!PyArg_ParseTuple(PyList_GetItem(list, (Py_ssize_t)i), "OiOO", &data, &array->dtype,
                              &shape, &strides))
            return false;
        array->data = PyLong_AsVoidPtr(data);
        array->rank = PyErr_Occurred() ? -1 : sizes_from(shape, array->shape);
        if (array->rank < 0)
            return false;
        if (strides == Py_None)
            set_row_major(array);
        else if (sizes_from(strides, array->strides) < 0)
            return false;
    }
    return true;
}

static bool scalars_from(PyObject *integers, PyObject *numbers, operands *call)
{
    if (!count_from(integers, &call->integer_count) || !count_from(numbers, &call->number_count))
        return false;
    for (size_t i = 0; i < call->integer_count && !PyErr_Occurred(); i++)
        call->integers[i] = PyLong_AsLongLong(PyList_GetItem(integers, (Py_ssize_t)i));
    for (size_t i = 0; i < call->number_count && !PyErr_Occurred(); i++)
        call->numbers[i] = PyFloat_AsDouble(PyList_GetItem(numbers, (Py_ssize_t)i));
    return !PyErr_Occurred();
}

static PyObject *run(PyObject *module, PyObject *arguments)
{
    operation *self;
    int card;
    PyObject *stream, *inputs, *outputs, *integers, *numbers;
    if (!PyArg_ParseTuple(arguments, "O&iOOOOO", operation_from, &self, &card, &stream, &inputs,
                          &outputs, &integers, &numbers))
        return NULL;
    void *native = PyLong_AsVoidPtr(stream);
    if (PyErr_Occurred())
        return NULL;
    operands call;
    hst_error error;
    hst_status status = operands_place(&call, card, native, &error);
    if (status != HST_OK)
        return raise_error(&error);
    if (!arrays_from(inputs, call.device, call.inputs, &call.input_count) ||
        !arrays_from(outputs, call.device, call.outputs, &call.output_count) ||
        !scalars_from(integers, numbers, &call))
        return NULL;
    WITHOUT_GIL(status, operation_run(self, &call, &error));
    return none_unless(status, &error);
}

PyMethodDef operation_functions[] = {
    {"operation_create", operation_create, METH_VARARGS, NULL},
    {"operation_run", run, METH_VARARGS, NULL},
    {0},
};
