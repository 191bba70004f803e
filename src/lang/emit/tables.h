/* A program's tables as one buffer.
 *
 * OpenCL 1.2 can define a table only in constant memory, of which a GPU may have just 64 KiB.
 * Larger tables are copied to a buffer, which each kernel takes first and hands on to its helpers.
 */
#ifndef HST_LANG_EMIT_TABLES_H
#define HST_LANG_EMIT_TABLES_H

#include "lang/ir.h"

/* Where the table with that id starts. For the count of tables, it is the buffer's size. */
int64_t hst_table_offset(const hst_ir_program *program, int id);

/* Lays the tables out as C does. */
void hst_tables_write(const hst_ir_program *program, char *buffer);

#endif
