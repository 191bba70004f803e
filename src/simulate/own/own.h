/* A user's own model: an HST_MODEL made into a row like the catalogue's, and its compiled steps. */
#ifndef HST_SIMULATE_OWN_OWN_H
#define HST_SIMULATE_OWN_OWN_H

#include "base/text.h"
#include "base/thread.h"
#include "lang/jumps.h"
#include "numeric/cpu/job.h"
#include "numeric/cpu/variant.h"
#include "simulate/model.h"

#include <hurstle/module.h>

enum { HST_OWN_MAX_STATES = HST_MAX_OUTPUTS - HST_MAX_NORMALS, HST_OWN_NAME_SIZE = 16 };

/* "x" for one; "x_0", "x_1", ... for several. */
typedef struct hst_own_names {
    char texts[HST_OWN_MAX_STATES][HST_OWN_NAME_SIZE];
    const char *list[HST_OWN_MAX_STATES];
} hst_own_names;

/* The caller's parameters, with x0 made into one for each state. */
typedef struct hst_own_given {
    hst_parameter *parameters;
    size_t count;
    hst_argv texts;
    hst_array columns[HST_OWN_MAX_STATES];
} hst_own_given;

struct hst_cpu_block;

typedef struct hst_own_module {
    struct hst_own_module *next;
    hst_module *module;
    bool is_dual;
    char defines[];
} hst_own_module;

/* The model's parameters are the step's own, each state's start, and then `hurst` and `scheme`
 * unless the step has them. */
typedef struct hst_own {
    hst_model model;   /* first, so that its hook finds the rest */
    hst_shared shared; /* held by the plan, and by each job that is queued on the CPU */
    hst_program *program;
    const hst_stage *stage;
    int step_parameters;
    int scheme;      /* the place of that choice among the parameters, or -1 */
    bool is_checked; /* known once the parameters are */

    hst_own_names components;
    hst_own_names noises;
    hst_own_names starts;
    hst_parameter_info infos[HST_MAX_PARAMETERS];
    const hst_parameter_info *info_list[HST_MAX_PARAMETERS];
    hst_own_given given;

    const hst_ir_expr *jumps[HST_JUMP_INPUTS]; /* where each parameter may make the paths jump */

    hst_mutex lock;
    struct hst_own_module *modules; /* one for each set of definitions */
    size_t stack_bytes;             /* that the step needs on the CPU */
    void (*take_tile)(struct hst_cpu_block *block);
} hst_own;

/* Reads and proves the model, and replaces the options' parameters with those to read. Free it
 * after a failure too. */
hst_status hst_own_create(hst_simulation_options *options, hst_own **own, hst_error *error);
void hst_own_free(hst_own *own);

/* Fills `given` from the parameters, with a start for each state in place of x0. Free it after a
 * failure too. */
hst_status hst_own_spread_start(const hst_own *own, const hst_parameter *parameters, size_t count,
                                hst_own_given *given, hst_error *error);
void hst_own_given_free(hst_own_given *given);

/* Refuses a run's values if the plan's code cannot take them. `replaced` has a bit for each. */
hst_status hst_own_check_values(const hst_own *own, const hst_setup *planned,
                                const hst_setup *setup, uint32_t replaced, hst_error *error);

/* Refuses a step whose paths have no limit under the setup's fractional noise. */
hst_status hst_own_check_roughness(const hst_own *own, const hst_setup *setup, hst_error *error);

/* The source and the compiler's options for a kind of device, with the driver's `defines`. The
 * caller frees both, also after a failure. */
hst_status hst_own_translate(const hst_own *own, hst_device_kind kind, bool is_dual,
                             const char *defines, hst_bytes *source, hst_bytes *options,
                             hst_error *error);
hst_status hst_own_build_cpu(hst_own *own, hst_device *device, hst_variant variant,
                             hst_error *error);
hst_status hst_own_build_gpu(hst_own *own, hst_device *device, const char *defines,
                             hst_kernel **kernel, hst_error *error);

/* The same for the step with its tangents, in the dual driver. Both are thread-safe. */
hst_status hst_own_build_dual_cpu(hst_own *own, hst_device *device, hst_variant variant,
                                  void (**take_tile)(struct hst_cpu_block *), hst_error *error);
hst_status hst_own_build_dual_gpu(hst_own *own, hst_device *device, const char *defines,
                                  hst_kernel **kernel, hst_error *error);

/* Sets each parameter's mark, once they are listed. */
hst_status hst_own_mark_differentiable(hst_own *own, hst_error *error);
/* Refuses a gradient in a real parameter, with the reason. */
hst_status hst_own_check_direction(const hst_own *own, int place, hst_error *error);

/* Makes an empty record for a launch's failed check, which the caller frees. */
hst_status hst_own_clear_fault(hst_device *device, hst_stream *stream, hst_buffer **fault,
                               hst_error *error);
/* Waits for the stream, and turns a recorded failure into an error. */
hst_status hst_own_await_fault(const hst_own *own, hst_buffer *fault, hst_stream *stream,
                               hst_error *error);

HST_DECLARE_VARIANTS(hst_model_steps, hst_steps_own);

#endif
