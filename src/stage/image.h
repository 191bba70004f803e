/* Compiling ahead of time. */
#ifndef HST_STAGE_IMAGE_H
#define HST_STAGE_IMAGE_H

#include "stage/program.h"

/* In all three the caller frees the result, also after a failure. */

/* PTX or a cubin, from the program's CUDA source. */
hst_status hst_program_compile_cuda(const hst_program *program, const hst_emit_options *options,
                                    bool is_ptx, bool is_wide, hst_bytes *code, hst_error *error);

/* What hst_program_load takes. `omissions` is set to a line for each device that it has no code
 * for. */
hst_status hst_program_pack(const hst_program *program, const hst_emit_options *options,
                            hst_bytes *image, hst_bytes *omissions, hst_error *error);

hst_status hst_program_write_header(const hst_program *program, const hst_emit_options *options,
                                    hst_bytes *text, hst_error *error);

#endif
