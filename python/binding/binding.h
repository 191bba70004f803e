/* What the files of hurstle._core share. The module only carries values between Python and the
 * public C API; hurstle/_core.pyi has its signatures, and the
 * package has the rest.
 *
 * A device is its name, a handle is a capsule, and a failure is NULL or 0 with an exception set. */
#ifndef HURSTLE_BINDING_H
#define HURSTLE_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <hurstle.h>

#define BUFFER_CAPSULE "hurstle.buffer"
#define PROGRAM_CAPSULE "hurstle.program"

/* Sets `status` to the result of a call that is made without the GIL. */
#define WITHOUT_GIL(status, call)                   \
    do {                                            \
        PyThreadState *saved = PyEval_SaveThread(); \
        (status) = (call);                          \
        PyEval_RestoreThread(saved);                \
    } while (0)

/* Raises the built-in exception that fits the status, and gives NULL. */
PyObject *raise_error(const hst_error *error);
PyObject *none_unless(hst_status status, const hst_error *error);

/* These give new references. Text need not be valid UTF-8, and NULL is None. */
PyObject *text_object(const char *text);
PyObject *texts_object(const char *const *texts, size_t count);
PyObject *sizes_object(const int64_t *sizes, int32_t count);

/* Takes `item` over, which may be NULL. On failure it clears `list`. */
void list_add(PyObject **list, PyObject *item);

/* An array that is held for the length of a call. */
typedef struct view {
    hst_array array;
    Py_buffer host;
    bool is_held;
} view;

/* Converters for PyArg_ParseTuple's "O&". An array is a host buffer, or the tuple (data, offset,
 * device, buffer or None, dtype, shape, strides). Release a view that was converted. */
int device_from(PyObject *name, void *device);
int input_from(PyObject *object, void *input);
int output_from(PyObject *object, void *output);
void view_release(view *held);

/* Converts a tuple of sizes, and gives how many there are, or -1. */
int32_t sizes_from(PyObject *tuple, int64_t sizes[HST_MAX_RANK]);

/* A tuple of (name, value, is_output), where a value is a float, text or an array. The parameters
 * point into the tuple. */
typedef struct named_values {
    size_t count;
    hst_parameter *parameters;
    view *views;
} named_values;

int named_values_from(PyObject *tuple, void *values);
void named_values_release(named_values *values);

/* A tuple of bytes, as a list that ends in NULL. Free it with PyMem_Free, after a failure too. */
int strings_from(PyObject *tuple, void *list);

typedef struct simulation_request {
    hst_simulation_options options;
    hst_program_options build;
    named_values values;
    view times;
    view weights;
    struct simulation_request *members; /* of a mix */
} simulation_request;

/* A dict of hst_simulation_options. */
int simulation_request_from(PyObject *dict, void *request);
void simulation_request_release(simulation_request *request);

typedef struct build_request {
    const char *text; /* NULL to read the file that the options name */
    hst_program_options options;
} build_request;

/* A dict of hst_program_options. Release it after a failure too. */
int build_request_from(PyObject *dict, void *request);
void build_request_release(build_request *request);
hst_status build_request_run(const build_request *request, hst_device *device,
                             hst_program **program, hst_error *error);

/* The tuple (program, index). */
int stage_from(PyObject *tuple, void *stage);

extern PyMethodDef device_functions[], dlpack_functions[], file_functions[], fit_functions[],
    footprint_functions[], live_functions[], measure_functions[], model_functions[],
    table_functions[], pipeline_functions[], simulate_functions[], stage_functions[],
    verify_functions[], operation_functions[], xla_functions[], diff_functions[];

#endif
