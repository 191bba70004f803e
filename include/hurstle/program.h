/* Building and running stages. docs/stages.md is the guide.
 *
 * A program is one Stage C source, built for one device. It owns its stages. A call holds the
 * arguments of one stage, launches it, and collects what became of the launch.
 *
 * Programs and stages never change, so any number of threads may use them at once. A call is for
 * one thread at a time; make one for each launch that is to be in flight on its own. Only
 * hst_call_launch with a stream is asynchronous. */
#ifndef HURSTLE_PROGRAM_H
#define HURSTLE_PROGRAM_H

#include <hurstle/device.h>

HST_BEGIN_DECLS

typedef struct hst_program hst_program;
typedef struct hst_stage hst_stage;
typedef struct hst_call hst_call;

/* Which run-time checks the code keeps. A launch checks its arguments in every mode. */
typedef enum hst_checks {
    HST_CHECKS_UNPROVED = 0, /* those that are not proved */
    HST_CHECKS_ALL = 1,      /* all; no solver runs, so races are not looked for */
    HST_CHECKS_NONE = 2,     /* none, for benchmarks: a fault is undefined behaviour */
    HST_CHECKS_PROVED = 3,   /* none, and the build fails unless everything is proved */
} hst_checks;

/* Wherever it is taken, NULL means all zeros. */
typedef struct hst_program_options {
    size_t size;                        /* sizeof(hst_program_options) */
    const char *name;                   /* what messages call a source that is a string */
    const char *const *defines;         /* "NAME" or "NAME=VALUE", as -D; ends in NULL */
    const char *const *include_folders; /* as -I; ends in NULL */
    const char *compiler_options;       /* for the device's compiler, as hst_module_compile's */
    hst_checks checks;
    const char *certificates; /* a folder of saved proofs, which need no solver */
} hst_program_options;

/* Both build through the disk cache, and the caller frees the program. A refused source gives
 * HST_COMPILE_ERROR. With a NULL device nothing is compiled: the stages can be listed and emitted,
 * and their calls give shapes, but none can be launched. */
HST_API hst_status hst_program_build(hst_device *device, const char *source,
                                     const hst_program_options *options, hst_program **program,
                                     hst_error *error);
HST_API hst_status hst_program_build_file(hst_device *device, const char *path,
                                          const hst_program_options *options, hst_program **program,
                                          hst_error *error);

/* Accepts NULL. The stages last until the program and all their calls are freed. */
HST_API void hst_program_free(hst_program *program);

/* Lines of text, owned by the program, and empty if there is nothing to say. The warnings name the
 * stages that may have a race. The report names each check that the code keeps, and says why. */
HST_API const char *hst_program_warnings(const hst_program *program);
HST_API const char *hst_program_report(const hst_program *program);

/* The stages in the order of the source; NULL past the end. */
HST_API size_t hst_program_stage_count(const hst_program *program);
HST_API const hst_stage *hst_program_stage_at(const hst_program *program, size_t index);
HST_API hst_status hst_program_stage(const hst_program *program, const char *name,
                                     const hst_stage **stage, hst_error *error);

typedef enum hst_parameter_role {
    HST_ROLE_SCALAR = 0,
    HST_ROLE_INPUT = 1,
    HST_ROLE_OUTPUT = 2,
} hst_parameter_role;

/* Owned by the stage. Members may be added at its end. */
typedef struct hst_stage_parameter {
    const char *name;
    hst_parameter_role role;
    hst_dtype dtype;
    int32_t rank;                /* 0 for a scalar */
    const char *declaration;     /* such as "const float in[h][w + 2]" */
    int64_t shape[HST_MAX_RANK]; /* 0 where the extent is not a constant */
} hst_stage_parameter;

HST_API const char *hst_stage_name(const hst_stage *stage);
HST_API hst_device *hst_stage_device(const hst_stage *stage);

/* The parameters in the order of the source; NULL past the end. */
HST_API size_t hst_stage_parameter_count(const hst_stage *stage);
HST_API const hst_stage_parameter *hst_stage_parameter_at(const hst_stage *stage, size_t index);

/* The caller frees the call. It starts with nothing bound. */
HST_API hst_status hst_call_create(const hst_stage *stage, hst_call **call, hst_error *error);

/* Accepts NULL. Queued launches still complete. */
HST_API void hst_call_free(hst_call *call);

/* Each binds a scalar, until it is bound again. A value outside the parameter's type is refused, as
 * is a fraction for an integer. Text is a number, "true" or "false". */
HST_API hst_status hst_call_set_integer(hst_call *call, const char *name, int64_t value,
                                        hst_error *error);
HST_API hst_status hst_call_set_unsigned(hst_call *call, const char *name, uint64_t value,
                                         hst_error *error);
HST_API hst_status hst_call_set_real(hst_call *call, const char *name, double value,
                                     hst_error *error);
HST_API hst_status hst_call_set_text(hst_call *call, const char *name, const char *value,
                                     hst_error *error);

/* Binds an array of the parameter's type and rank, to which leading axes of length 1 may be added;
 * NULL unbinds it. The view is copied. A launch works in place on a contiguous array on the stage's
 * device, and through a copy on any other there or on the host. An output keeps what the stage does
 * not write. The arrays of an element-wise stage may have any one shape. */
HST_API hst_status hst_call_set_array(hst_call *call, const char *name, const hst_array *array,
                                      hst_error *error);

/* Gives the type, shape and contiguous strides that an array would have at a launch, in a view with
 * no memory. It looks only at the shapes of the bound arrays, whose data may be NULL, infers the
 * scalars that they determine, and refuses what a launch would refuse of shapes and scalars. */
HST_API hst_status hst_call_shape(hst_call *call, const char *name, hst_array *shape,
                                  hst_error *error);

/* Promises that nobody relies on what a bound output held before: the launch treats it as one of
 * its own, in which unwritten elements read as zero. It lasts until the array is bound again. */
HST_API hst_status hst_call_discard(hst_call *call, const char *name, hst_error *error);

/* Checks the arguments, allocates the outputs that are not bound, and queues the stage on `stream`;
 * with NULL it is done, and hst_call_wait's verdict is given, when the call returns. The call may
 * be bound and launched again at once, and on another stream its launches still run in order. */
HST_API hst_status hst_call_launch(hst_call *call, hst_stream *stream, hst_error *error);

/* Blocks until the call's launches are done, but not for later work on their stream. If a run-time
 * check failed, it gives HST_DEVICE_FAULT with the file, the line and the indices. The nests and
 * launches of this call after the failure were skipped; the call and the device stay usable. */
HST_API hst_status hst_call_wait(hst_call *call, hst_error *error);

/* An output of the latest launch. Memory that the launch allocated is on the stage's device and is
 * the call's: the next launch may reuse it, and hst_call_free frees it. */
HST_API hst_status hst_call_output(hst_call *call, const char *name, hst_array *output,
                                   hst_error *error);

typedef enum hst_emit_kind {
    HST_EMIT_CUDA = 0,
    HST_EMIT_PTX = 1,
    HST_EMIT_CUBIN = 2,
    HST_EMIT_OPENCL = 3,
    HST_EMIT_C = 4,
    HST_EMIT_HEADER = 5, /* the code for every device, and a typed C wrapper for each stage */
} hst_emit_kind;

typedef struct hst_emit_options {
    size_t size; /* sizeof(hst_emit_options) */
    hst_emit_kind kind;
    int32_t architecture;    /* CUDA's, such as 90; 0 is 75 for PTX and 90 for a cubin */
    const char *prefix;      /* of the header's names; NULL is the stem of the source's name */
    const char *cpu_options; /* more for each device's compiler, as hst_module_compile's */
    const char *cuda_options;
    const char *opencl_options;
} hst_emit_options;

/* Translates the program, with no need of a GPU. The caller frees `bytes` with free(); a 0 follows
 * them. */
HST_API hst_status hst_program_emit(const hst_program *program, const hst_emit_options *options,
                                    char **bytes, size_t *size, hst_error *error);

/* The files that the program was read from, its own first; NULL past the end. */
HST_API const char *hst_program_file_at(const hst_program *program, size_t index);

/* Loads the image that an emitted header holds, with no compiler or solver. It is code, and must be
 * trusted as such. If another release's code does not fit, its source is compiled, with every check
 * and a warning. The image is copied, and the caller frees the program. */
HST_API hst_status hst_program_load(hst_device *device, const void *image, size_t size,
                                    hst_program **program, hst_error *error);

/* For HST_SCOPED. */
static inline void hst_program_cleanup(hst_program **program)
{
    hst_program_free(*program);
}

static inline void hst_call_cleanup(hst_call **call)
{
    hst_call_free(*call);
}

HST_END_DECLS

#endif
