/* What PyTorch's and JAX's operators run. An operation is a kind of work with its settings. It
 * makes a plan for each device that it meets, and then needs no Python, so XLA's threads can run
 * it. hurstle/_operators says what each kind's settings and operands are. */
#ifndef HURSTLE_BINDING_OPERATION_H
#define HURSTLE_BINDING_OPERATION_H

#include "fields.h"

enum { MAX_OPERANDS = 64, HOST_CARD = -1 };

/* One call. The arrays are the framework's, and all on `device`. */
typedef struct operands {
    hst_device *device;
    hst_stream *stream; /* NULL on the CPU, where the work is done before the call returns */
    size_t input_count;
    size_t output_count;
    size_t integer_count;
    size_t number_count;
    hst_array inputs[MAX_OPERANDS];
    hst_array outputs[MAX_OPERANDS];
    int64_t integers[MAX_OPERANDS];
    double numbers[MAX_OPERANDS];
} operands;

typedef struct operation_kind {
    const char *name;
    size_t settings_size;
    /* Fills zeroed settings, which may point into the dict. `release`, unless NULL, follows it,
     * after a failure too. Only these two hold the GIL. */
    bool (*read)(PyObject *dict, void *settings);
    void (*release)(void *settings);
    hst_status (*plan)(const void *settings, const operands *first, void **plan, hst_error *error);
    hst_status (*run)(const void *settings, void *plan, const operands *call, hst_error *error);
    void (*free)(void *plan);
    /* Calls for which this differs get plans of their own. It may be NULL. */
    int64_t (*variant)(const operands *call);
} operation_kind;

extern const operation_kind diff_kind, undiff_kind, estimate_kind, unitroot_kind, order_kind,
    simulate_kind, stage_kind;

typedef struct operation operation;

/* Sets the device and the stream of a call, for a CUDA ordinal and its CUstream or for HOST_CARD.
 */
hst_status operands_place(operands *call, int card, void *native, hst_error *error);

/* Refuses a call whose counts of inputs, outputs, integers and numbers are not these. */
hst_status operands_expect(const operands *call, size_t inputs, size_t outputs, size_t integers,
                           size_t numbers, hst_error *error);

hst_status operation_run(operation *self, const operands *call, hst_error *error);

/* A converter, from a capsule. */
int operation_from(PyObject *capsule, void *found);

/* Gives an array the strides of one without gaps. */
void set_row_major(hst_array *array);

/* The length of a list that ends in NULL, or is NULL. */
size_t strings_count(const char *const *strings);

__attribute__((format(printf, 3, 4))) hst_status fail(hst_error *error, hst_status status,
                                                      const char *format, ...);

#endif
