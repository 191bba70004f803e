/* Decimal text to and from floating point, exactly and whatever the locale. */
#ifndef HURSTLE_CLI_SUPPORT_NUMBER_H
#define HURSTLE_CLI_SUPPORT_NUMBER_H

#include <hurstle.h>

enum { NUMBER_SIZE = 32 };

/* The nearest double to all of `text`: [sign] digits [. digits] [e [sign] digits], or inf, infinity
 * or nan in any case. False for anything else, and for a finite number too large for a double. */
bool number_parse(const char *text, double *value);

/* Writes the fewest digits that read back as `value` in `dtype`, and gives their length. */
size_t number_format(double value, hst_dtype dtype, char text[NUMBER_SIZE]);

#endif
