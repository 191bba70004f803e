/* Decimal text to and from floating point, exactly and whatever the locale. */
#ifndef HST_BASE_NUMBER_H
#define HST_BASE_NUMBER_H

#include <hurstle/array.h>

enum { HST_NUMBER_SIZE = 32 };

/* The nearest double to all of `text`: [sign] digits [. digits] [e [sign] digits], or inf, infinity
 * or nan in any case. False for anything else, and for a finite number too large for a double. */
bool hst_number_parse(const char *text, double *value);

/* Writes the fewest digits that read back as `value` in `dtype`, and gives their length. */
size_t hst_number_format(double value, hst_dtype dtype, char text[HST_NUMBER_SIZE]);

#endif
