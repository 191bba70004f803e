/* Which decimal mark a cell shows, and the words for a missing number. */
#ifndef HURSTLE_CLI_CSV_NOTATION_H
#define HURSTLE_CLI_CSV_NOTATION_H

#include "base/notation.h"
#include "csv/reading.h"

static inline bool notation_parse(const char *text, decimal_mark mark, double *value,
                                  const char **currency)
{
    return hst_notation_parse(text, mark == MARK_COMMA ? ',' : '.', value, currency);
}

typedef enum mark_evidence {
    NOT_A_NUMBER,
    FITS_POINT = MARK_POINT,
    FITS_COMMA = MARK_COMMA,
    FITS_BOTH,    /* 1234 */
    FITS_UNALIKE, /* 1,234 */
} mark_evidence;

mark_evidence notation_evidence(const char *text);

bool text_is_missing(const char *text, const reading *how);

#endif
