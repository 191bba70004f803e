/* Stage C source to its IR. */
#ifndef HST_LANG_PARSE_H
#define HST_LANG_PARSE_H

#include "lang/ir.h"

/* Nothing here is kept after the call. */
typedef struct hst_ir_source {
    /* The name in messages, beside which "quoted" includes are looked for first; NULL for
     * "<source>". Without `text`, this file is read. */
    const char *path;
    const char *text; /* ends in 0 */
    /* As after -D ("NAME", "NAME=VALUE" or "NAME(x)=VALUE") and -I. */
    const char *const *defines;
    size_t define_count;
    const char *const *include_folders;
    size_t include_folder_count;
    /* Unless NULL, these stand in for the disk, and are found by name. A program's `files`, with
     * the same path, defines and folders, give the same program again. */
    const hst_ir_file *files;
    size_t file_count;
} hst_ir_source;

/* Thread-safe; it needs HST_IR_STACK_BYTES and the default floating-point environment, as every
 * pass over the IR does (base/context.h). Source that is refused gives HST_COMPILE_ERROR, with the
 * first fault as
 *
 *     file:line:column: error: what is wrong, and what to write instead
 *        12 | the line
 *           |     ^~~~
 *
 * and any notes in the same form. A `path` that cannot be read gives HST_IO_ERROR. A file need not
 * hold a stage. */
hst_status hst_ir_parse(const hst_ir_source *source, hst_ir_program **program, hst_error *error);

/* NULL is allowed. */
void hst_ir_program_free(hst_ir_program *program);

/* Writes "file:line:column: <label>: <message>", then the line and a caret as above, with no final
 * newline. What does not fit is cut off. */
void hst_ir_position_describe(hst_ir_position position, const char *label, const char *message,
                              char *text, size_t size);

#endif
