/* A stage's arrays, read from and written to whole NPY and PNG files. */
#ifndef HURSTLE_CLI_COMMANDS_RUN_ARRAY_FILE_H
#define HURSTLE_CLI_COMMANDS_RUN_ARRAY_FILE_H

#include "io/output.h"

/* Reads a file, known by its content. The caller frees `array->data`, on failure too. */
hst_status array_file_read(const char *path, hst_array *array, bool *is_picture, hst_error *error);

/* Gives a picture the channels and the wider type that `parameter` asks for, in new memory, where
 * that loses nothing but alpha. Any other is left as it is. */
hst_status array_file_adapt(const char *path, const hst_stage_parameter *parameter,
                            hst_array *picture, hst_error *error);

/* Opens `out` if its format, PNG for a name in .png and otherwise NPY, can hold the parameter. Call
 * output_close on failure too. */
hst_status array_file_open(output *out, const char *path, const hst_stage_parameter *parameter,
                           hst_error *error);
hst_status array_file_write(output *out, const hst_array *array, hst_error *error);

#endif
