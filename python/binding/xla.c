/* The handlers that XLA calls for every operation, on its own threads and without the GIL.
 *
 * A call's one attribute is an array of 64-bit words: the key of its operation, the count of its
 * integers, those, and then the bits of its numbers. */
#include "operation.h"
#include "xla_declarations.h"

#include <stdatomic.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types */
#define DECLARE_CONSTANT(name, value) name = (value),
#define DECLARE_MEMBER(type, name) type name;
#define DECLARE_STRUCT(name, members) \
    typedef struct name {             \
        members                       \
    } name;
/* NOLINTEND(bugprone-macro-parentheses) */

enum { XLA_CONSTANTS(DECLARE_CONSTANT) };
XLA_STRUCTS(DECLARE_STRUCT, DECLARE_MEMBER)

enum { BUCKETS = 256, HEAD_WORDS = 2 };

/* XLA does not say when it has done with a compiled program, so these are kept for good. */
typedef struct entry {
    struct entry *next;
    int64_t key;
    operation *operation;
} entry;

static entry *_Atomic entries[BUCKETS];

static operation *find(int64_t key)
{
    entry *each = atomic_load(&entries[(uint64_t)key % BUCKETS]);
    while (each && each->key != key)
        each = each->next;
    return each ? each->operation : NULL;
}

static const unsigned xla_types[] = {
    [HST_F64] = XLA_FFI_DataType_F64,   [HST_F32] = XLA_FFI_DataType_F32,
    [HST_I8] = XLA_FFI_DataType_S8,     [HST_I16] = XLA_FFI_DataType_S16,
    [HST_I32] = XLA_FFI_DataType_S32,   [HST_I64] = XLA_FFI_DataType_S64,
    [HST_U8] = XLA_FFI_DataType_U8,     [HST_U16] = XLA_FFI_DataType_U16,
    [HST_U32] = XLA_FFI_DataType_U32,   [HST_U64] = XLA_FFI_DataType_U64,
    [HST_BOOL] = XLA_FFI_DataType_PRED, [HST_F16] = XLA_FFI_DataType_F16,
    [HST_BF16] = XLA_FFI_DataType_BF16,
};

/* A buffer is in row-major order. A type that we lack stays unknown, for the library to refuse. */
static hst_array view_of(const XLA_FFI_Buffer *buffer, hst_device *device)
{
    hst_array array = {.data = buffer->data, .device = device, .rank = (int32_t)buffer->rank};
    while (array.dtype < sizeof xla_types / sizeof *xla_types &&
           xla_types[array.dtype] != buffer->dtype)
        array.dtype++;
    for (int axis = 0; axis < array.rank; axis++)
        array.shape[axis] = buffer->dims[axis];
    set_row_major(&array);
    return array;
}

static bool read_buffers(void *const *buffers, int64_t size, hst_device *device, hst_array *arrays,
                         size_t *count)
{
    *count = (size_t)size;
    for (size_t i = 0; i < *count; i++) {
        const XLA_FFI_Buffer *buffer = buffers[i];
        if (i >= MAX_OPERANDS || buffer->rank > HST_MAX_RANK)
            return false;
        arrays[i] = view_of(buffer, device);
    }
    return true;
}

static bool read_words(const XLA_FFI_Attrs *attributes, int64_t *key, operands *call)
{
    if (attributes->size != 1 || attributes->types[0] != XLA_FFI_AttrType_ARRAY)
        return false;
    const XLA_FFI_Array *array = attributes->attrs[0];
    const int64_t *words = array->data;
    if (array->dtype != XLA_FFI_DataType_S64 || array->size < HEAD_WORDS)
        return false;
    *key = words[0];
    call->integer_count = (size_t)words[1];
    call->number_count = array->size - HEAD_WORDS - call->integer_count;
    if (call->integer_count > MAX_OPERANDS || call->number_count > MAX_OPERANDS)
        return false;
    words += HEAD_WORDS;
    memcpy(call->integers, words, call->integer_count * sizeof *words);
    memcpy(call->numbers, words + call->integer_count, call->number_count * sizeof *words);
    return true;
}

static hst_status run(const XLA_FFI_CallFrame *frame, int card, void *stream, hst_error *error)
{
    operands call;
    int64_t key = 0;
    hst_status status = operands_place(&call, card, stream, error);
    if (status != HST_OK)
        return status;
    if (!read_words(&frame->attrs, &key, &call) ||
        !read_buffers(frame->args.args, frame->args.size, call.device, call.inputs,
                      &call.input_count) ||
        !read_buffers(frame->rets.rets, frame->rets.size, call.device, call.outputs,
                      &call.output_count))
        return fail(error, HST_INVALID,
                    "an operator takes at most %d arguments of a kind, with at most %d axes",
                    MAX_OPERANDS, HST_MAX_RANK);
    operation *found = find(key);
    if (!found)
        return fail(
            error, HST_INVALID,
            "this program uses hurstle.jax, and must be traced in the process that runs it");
    return operation_run(found, &call, error);
}

static void *execute(const XLA_FFI_CallFrame *frame, int card, void *stream)
{
    hst_error error;
    hst_status status = run(frame, card, stream, &error);
    if (status == HST_OK)
        return NULL;
    XLA_FFI_Error_Create_Args failure = {
        .struct_size = offsetof(XLA_FFI_Error_Create_Args, errc) + sizeof failure.errc,
        .message = error.message,
        .errc = status == HST_INVALID         ? XLA_FFI_Error_Code_INVALID_ARGUMENT
                : status == HST_OUT_OF_MEMORY ? XLA_FFI_Error_Code_RESOURCE_EXHAUSTED
                                              : XLA_FFI_Error_Code_INTERNAL,
    };
    return frame->api->XLA_FFI_Error_Create(&failure);
}

/* XLA calls a handler in this way to learn its version, and that it has no state or traits. */
static bool gives_metadata(const XLA_FFI_CallFrame *frame)
{
    const XLA_FFI_Metadata_Extension *extension = frame->extension_start;
    if (!extension || extension->extension_base.type != XLA_FFI_Extension_Metadata)
        return false;
    XLA_FFI_Metadata *metadata = extension->metadata;
    metadata->api_version = (XLA_FFI_Api_Version){sizeof metadata->api_version, NULL,
                                                  XLA_MAJOR_VERSION, XLA_MINOR_VERSION};
    metadata->traits = 0;
    metadata->state_type_id = 0;
    return true;
}

static void *on_cpu(void *frame)
{
    return gives_metadata(frame) ? NULL : execute(frame, HOST_CARD, NULL);
}

static void *on_cuda(void *given)
{
    const XLA_FFI_CallFrame *frame = given;
    if (gives_metadata(frame))
        return NULL;
    XLA_FFI_Stream_Get_Args stream = {.struct_size = sizeof stream, .ctx = frame->ctx};
    XLA_FFI_DeviceOrdinal_Get_Args card = {
        .struct_size =
            offsetof(XLA_FFI_DeviceOrdinal_Get_Args, device_ordinal) + sizeof card.device_ordinal,
        .ctx = frame->ctx};
    void *failure = frame->api->XLA_FFI_Stream_Get(&stream);
    if (!failure)
        failure = frame->api->XLA_FFI_DeviceOrdinal_Get(&card);
    return failure ? failure : execute(frame, card.device_ordinal, stream.stream);
}

static PyObject *capsule_of(xla_function *handler)
{
    void *address = NULL;
    memcpy(&address, &handler, sizeof address);
    return PyCapsule_New(address, NULL, NULL);
}

static PyObject *xla_handlers(PyObject *module, PyObject *unused)
{
    return Py_BuildValue("{sNsN}", "cpu", capsule_of(on_cpu), "CUDA", capsule_of(on_cuda));
}

static PyObject *xla_register(PyObject *module, PyObject *arguments)
{
    entry added = {0};
    PyObject *capsule;
    if (!PyArg_ParseTuple(arguments, "LO", &added.key, &capsule) ||
        !operation_from(capsule, &added.operation))
        return NULL;
    if (find(added.key))
        Py_RETURN_NONE;
    entry *kept = PyMem_Malloc(sizeof *kept);
    if (!kept)
        return PyErr_NoMemory();
    Py_INCREF(capsule);
    entry *_Atomic *bucket = &entries[(uint64_t)added.key % BUCKETS];
    added.next = atomic_load(bucket);
    *kept = added;
    atomic_store(bucket, kept);
    Py_RETURN_NONE;
}

PyMethodDef xla_functions[] = {
    {"xla_handlers", xla_handlers, METH_NOARGS, NULL},
    {"xla_register", xla_register, METH_VARARGS, NULL},
    {0},
};
