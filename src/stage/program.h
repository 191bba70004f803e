/* A program and its stages, as the files of this folder see them. */
#ifndef HST_STAGE_PROGRAM_H
#define HST_STAGE_PROGRAM_H

#include "base/thread.h"
#include "lang/emit/emit.h"

#include <hurstle/module.h>
#include <hurstle/program.h>

#include <stdatomic.h>

struct hst_stage {
    hst_program *program;
    const hst_ir_function *function;
    hst_stage_parameter *parameters;
    size_t stack_bytes; /* that a launch may need, with an iteration on the CPU */
};

struct hst_program {
    atomic_int references;
    hst_device *device;
    hst_ir_program *ir;
    hst_argv defines;
    hst_argv include_folders;

    hst_checks checks;
    bool *kept; /* as the analysis takes it */
    hst_bytes warnings;
    hst_bytes report;
    hst_analysis analysis;

    hst_buffer *tables; /* if the analysis has a buffer of them */

    hst_stage *stages;
    size_t stage_count;

    /* A GPU has a second module, with wide indices, which is made under the lock when a launch
     * first needs it: from the image if there is one, else from the source. */
    hst_bytes source;
    hst_bytes options;
    hst_bytes wide_image;
    hst_module *modules[2];
    hst_mutex lock;
};

/* The steps of making a program: start it, set its form and `kept`, list its stages, and give it
 * code. hst_program_finish frees it unless `status` is HST_OK, and gives that back. */
hst_status hst_program_start(hst_device *device, hst_program **program, hst_error *error);
hst_status hst_program_list_stages(hst_program *program, hst_error *error);
hst_status hst_program_finish(hst_program **program, hst_status status);

/* Sets `kept`, the warnings and the report, as `checks` asks. */
hst_status hst_program_choose_checks(hst_program *program, const char *certificates,
                                     hst_error *error);

/* Sets the source and the options for the program's device, from the user's options or NULL. */
hst_status hst_program_translate(hst_program *program, const char *options, hst_error *error);

/* Refuses a stage that uses double on a device with none, or float on one that departs from IEEE.
 */
hst_status hst_stage_check_device(const hst_stage *stage, const hst_device *device,
                                  hst_error *error);

/* Refuses tables past an OpenCL device's constant memory, since a model's driver has no buffer for
 * them. */
hst_status hst_model_check_tables(const hst_stage *model, const hst_device *device,
                                  hst_error *error);

/* Gives HST_DEVICE_FAULT, with the place of the check that failed. */
hst_status hst_stage_describe_fault(const hst_stage *stage, const hst_fault *fault,
                                    hst_error *error);

/* Thread-safe. The module belongs to the program. */
hst_status hst_program_module(hst_program *program, bool is_wide, hst_module **module,
                              hst_error *error);

/* The user's options, which may be NULL, and then those that keep C's meaning. It refuses any that
 * would void a check or a proof. The caller frees `all`, also after a failure. */
hst_status hst_compiler_options(const hst_program *program, hst_device_kind kind, const char *given,
                                hst_bytes *all, hst_error *error);

#endif
