/* The IR to C, CUDA C or OpenCL C.
 *
 * A nest becomes one or more kernels. Their arguments
 * are, in order:
 *   - the buffer of tables, if the analysis has one;
 *   - each variable that the analysis says it uses, by id. On OpenCL an array is followed by the
 *     int64_t offset of its first element;
 *   - for each loop, outermost first, the counter's first value and an int32_t count of iterations,
 *     and on the CPU an int32_t count of those that a block runs;
 *   - if it is guarded, an hst_fault and the uint32_t number of this step of the call.
 * The innermost loop is the grid's first axis. On a GPU a thread runs `span` iterations: those of a
 * single loop HST_THREADS apart, else neighbouring ones of the second axis. */
#ifndef HST_LANG_EMIT_EMIT_H
#define HST_LANG_EMIT_EMIT_H

#include "base/hash.h"
#include "base/text.h"
#include "lang/emit/analysis.h"

#include <hurstle/device.h>

#include "lang/emit/portable/fault.h"

enum { HST_EMIT_THREADS = 256, HST_KERNEL_NAME_SIZE = 64 };

/* A nest with checks also has a plain kernel if a launch may be able to show that none of them can
 * fail. A packed one is for a GPU, has no checks, and needs arrays aligned to 8 bytes, rows of a
 * multiple of HST_PACK iterations, and no fewer rows than a thread runs.
 *
 * A prefix kernel is for a launch in which the inner loop of its number is empty. It runs only the
 * checks before that loop, and is given a count of 1 for it and for any loop inside it. */
typedef enum hst_kernel_kind {
    HST_PLAIN,
    HST_CHECKED,
    HST_PACKED,
    HST_PREFIX_1,
    HST_PREFIX_2,
} hst_kernel_kind;

static inline hst_kernel_kind hst_prefix_kind(int loop)
{
    return loop == 1 ? HST_PREFIX_1 : HST_PREFIX_2;
}

void hst_kernel_name_of(const hst_ir_function *stage, int nest, hst_kernel_kind kind,
                        char name[HST_KERNEL_NAME_SIZE]);

/* The iterations that a GPU's thread runs along an axis of the grid. */
static inline int hst_thread_span(const hst_ir_nest *nest, const hst_nest_analysis *analysis,
                                  bool is_packed, int axis)
{
    if (is_packed)
        return axis == 0 ? HST_PACK : axis == 1 ? analysis->packed_rows : 1;
    return axis == (nest->loop_count > 1) ? analysis->span : 1;
}

/* Thread-safe. `source` owns nothing before, and nothing after a failure. */
hst_status hst_emit_source(const hst_analysis *analysis, hst_device_kind target, hst_bytes *source,
                           hst_error *error);

/* A digest of the code for the CPU and CUDA, which compiled stages store: code can be launched by a
 * release that gives the same digest. It leaves out the prefix kernels and HST_KEEP_LOOP, which
 * images of version 1 may lack, and which change no other kernel's arguments. */
hst_status hst_emit_fingerprint(const hst_analysis *analysis, hst_digest *digest, hst_error *error);

/* The text of a tangent grows as the cube of its expression's height. */
enum { HST_MAX_TANGENT_HEIGHT = 200 };

/* The source of the step of a model's stage, which becomes two functions for a driver to call:
 *
 *     void hst_start_path(hst_real dt, hst_real *values);
 *     void hst_take_step(hst_real *x, const hst_real *dw, hst_real t, hst_real dt,
 *                        const hst_real *values, hst_fault *own);
 *
 * `values` has the model's own parameters, then room for what the first function works out, and
 * HST_STEP_VALUES in all. A check that fails sets own->step.
 *
 * With tangents, which OpenCL does not take, the first also has those of `values` as its last
 * argument, and the second those of `x`, `dw` and `values`. */
hst_status hst_emit_step(const hst_analysis *analysis, const hst_ir_function *stage,
                         bool is_checked, bool has_tangents, hst_device_kind target,
                         hst_bytes *source, hst_error *error);

#endif
