/* PNG files, as arrays of u8 or u16 samples: (height, width) for grey, and otherwise
 * (height, width, channels) for grey and alpha, RGB or RGBA. Samples are never gamma-corrected. */
#ifndef HURSTLE_CLI_IO_PICTURE_H
#define HURSTLE_CLI_IO_PICTURE_H

#include "io/input.h"
#include "io/output.h"

bool picture_is_recognised(const input *in);

/* Palettes become RGB, a transparent colour becomes alpha, and samples of under 8 bits are scaled
 * to 8. The caller frees `array->data`, which starts as NULL, on failure too. */
hst_status picture_read(input *in, hst_array *array, hst_error *error);

/* Whether such an array can be written to the file `name`. A length of 0 is not yet known. */
hst_status picture_check(const char *name, hst_dtype dtype, int rank, const int64_t *shape,
                         hst_error *error);

/* For a contiguous array in host memory. */
hst_status picture_write(output *out, const hst_array *array, hst_error *error);

#endif
