/* Building and running stages. docs/stages.md is the guide.
 *
 * A program is one Stage C source, built for one device. It owns its stages. A call holds the
 * arguments of one stage, launches it, and reports whether the launch failed.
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
    /* Unless NULL, the disk is not read, and these are the only files: a name, its text, the next
     * name and so on, ending in NULL. Those of hst_program_file_at and hst_program_text_at, with
     * the same other options, give the same program on any device. */
    const char *const *files;
} hst_program_options;

/* Parses, proves and compiles Stage C source, through the disk cache.
 * device: the one to compile for. With NULL nothing is compiled: the stages can be listed and
 *     emitted, and their calls give shapes, but none can be launched.
 * source: the text.
 * program: gets the program, which the caller frees, or NULL after a failure.
 * Returns HST_COMPILE_ERROR, with the place, for source that is refused or has a data race, and
 * HST_UNSUPPORTED if the device has no compiler or lacks what the source needs. */
HST_API hst_status hst_program_build(hst_device *device, const char *source,
                                     const hst_program_options *options, hst_program **program,
                                     hst_error *error);

/* As hst_program_build, for the file at `path`. It and its includes are read once, in this call.
 * Returns HST_IO_ERROR if it cannot be read. */
HST_API hst_status hst_program_build_file(hst_device *device, const char *path,
                                          const hst_program_options *options, hst_program **program,
                                          hst_error *error);

/* Frees a program. Accepts NULL. Its stages last until their calls are freed too. */
HST_API void hst_program_free(hst_program *program);

/* Returns a line for each stage that may have a data race, or that had to be compiled again when
 * it was loaded. The program owns the text, which may be empty. */
HST_API const char *hst_program_warnings(const hst_program *program);

/* Returns a line for each run-time check that the code keeps, with the reason. The program owns
 * the text, which may be empty. */
HST_API const char *hst_program_report(const hst_program *program);

/* Returns the number of stages, which is at least 1. */
HST_API size_t hst_program_stage_count(const hst_program *program);

/* Returns the stage at `index`, in the order of the source, or NULL past the end. */
HST_API const hst_stage *hst_program_stage_at(const hst_program *program, size_t index);

/* Finds a stage by its name.
 * stage: gets the stage, which the program owns.
 * Returns HST_INVALID, and lists the stages, if there is none of that name. */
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

/* Returns the name of the stage's function, which the stage owns. */
HST_API const char *hst_stage_name(const hst_stage *stage);

/* Returns the device that the stage was built for, or NULL if there is none. */
HST_API hst_device *hst_stage_device(const hst_stage *stage);

/* Returns the number of parameters, scalars and arrays together. */
HST_API size_t hst_stage_parameter_count(const hst_stage *stage);

/* Returns the parameter at `index`, in the order of the source, or NULL past the end. */
HST_API const hst_stage_parameter *hst_stage_parameter_at(const hst_stage *stage, size_t index);

/* Creates a call of a stage, with no argument bound.
 * call: gets the call, which the caller frees. It keeps the stage's program alive. */
HST_API hst_status hst_call_create(const hst_stage *stage, hst_call **call, hst_error *error);

/* Frees a call and the outputs that it allocated. Accepts NULL. Queued launches still complete. */
HST_API void hst_call_free(hst_call *call);

/* Binds the scalar parameter `name`, until it is bound again.
 * Returns HST_INVALID if the stage has no such scalar, or `value` is outside its type. */
HST_API hst_status hst_call_set_integer(hst_call *call, const char *name, int64_t value,
                                        hst_error *error);

/* As hst_call_set_integer, for values up to 2^64 - 1. */
HST_API hst_status hst_call_set_unsigned(hst_call *call, const char *name, uint64_t value,
                                         hst_error *error);

/* As hst_call_set_integer. A fraction is refused for an integer parameter. */
HST_API hst_status hst_call_set_real(hst_call *call, const char *name, double value,
                                     hst_error *error);

/* As hst_call_set_real, from text: a number, "true" or "false". */
HST_API hst_status hst_call_set_text(hst_call *call, const char *name, const char *value,
                                     hst_error *error);

/* Binds the array parameter `name`, until it is bound again.
 * array: has the parameter's type and rank, to which leading axes of length 1 may be added; the
 *     arrays of an element-wise stage may have any one shape. NULL unbinds it. The view is
 *     copied. A launch works in place on a contiguous array on the stage's device, and through a
 *     copy on any other there or on the host. An output keeps what the stage does not write.
 * Returns HST_INVALID for another name, type or rank. Extents are checked at the launch. */
HST_API hst_status hst_call_set_array(hst_call *call, const char *name, const hst_array *array,
                                      hst_error *error);

/* Works out what the array `name` would be at a launch, without launching. It looks only at the
 * shapes of the bound arrays, whose data may be NULL, and infers the scalars that they
 * determine.
 * shape: gets the type, shape and contiguous strides, in a view with no memory.
 * Returns HST_INVALID for shapes and scalars that a launch would refuse. */
HST_API hst_status hst_call_shape(hst_call *call, const char *name, hst_array *shape,
                                  hst_error *error);

/* Says that the contents of the bound output `name` are not needed. A launch then treats it as
 * one that it allocated, in which unwritten elements read as zero. This lasts until it is bound
 * again.
 * Returns HST_INVALID if `name` is not an output. */
HST_API hst_status hst_call_discard(hst_call *call, const char *name, hst_error *error);

/* Checks the arguments, allocates the outputs that are not bound, and queues the stage. The call
 * may be bound and launched again at once; its launches run in order, on any streams.
 * stream: one of the stage's device. With NULL the launch is complete when the call returns, and
 *     the result is hst_call_wait's.
 * Returns HST_INVALID, with nothing queued, for a missing argument, a wrong shape, an output
 * that overlaps another array or a false HST_REQUIRE. */
HST_API hst_status hst_call_launch(hst_call *call, hst_stream *stream, hst_error *error);

/* Says whether a launch since the last wait kept a run-time check. If none did, hst_call_wait has
 * no failure of the stage to report, and need not be called. */
HST_API bool hst_call_can_fail(const hst_call *call);

/* Blocks until the call's launches are done, but not for later work on their stream.
 * Returns HST_DEVICE_FAULT, with the file, the line and the indices, if a run-time check failed.
 * The call's nests and launches after the failure were skipped; it and the device stay usable. */
HST_API hst_status hst_call_wait(hst_call *call, hst_error *error);

/* Gives the output `name` of the latest launch.
 * output: gets a view. Memory that the launch allocated is on the stage's device and belongs to
 *     the call: the next launch may reuse it, and hst_call_free frees it.
 * Returns HST_INVALID if `name` is not an output, or nothing has been launched. */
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

/* Translates a program to source or code for any device, with no need of a GPU.
 * bytes, size: get the result, which the caller frees with free(). A 0 follows it.
 * Returns HST_UNSUPPORTED if that kind needs a compiler that is missing. */
HST_API hst_status hst_program_emit(const hst_program *program, const hst_emit_options *options,
                                    char **bytes, size_t *size, hst_error *error);

/* Returns the name of a file that the program was read from, or NULL past the end. Index 0 is
 * the source, and the rest are its includes, less the standard headers. The program owns the
 * name. */
HST_API const char *hst_program_file_at(const hst_program *program, size_t index);

/* Returns the text of that file as it was read, which the program owns, or NULL past the end. */
HST_API const char *hst_program_text_at(const hst_program *program, size_t index);

/* Loads the image that an emitted header holds, with no compiler or solver. If another release's
 * code does not fit, its source is compiled, with every check and a warning.
 * image, size: it is code, and must be trusted as such. It is copied.
 * program: gets the program, which the caller frees.
 * Returns HST_INVALID for an image that is cut off, and HST_UNSUPPORTED for a later version. */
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
