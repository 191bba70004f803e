/* Numbers as people and spreadsheets write them, and the words for a missing one. */
#ifndef HURSTLE_CLI_CSV_NOTATION_H
#define HURSTLE_CLI_CSV_NOTATION_H

#include "csv/reading.h"

/* What hst_number_parse takes, with `mark` for its point, and also with thousands separators, a
 * currency, brackets or a later minus for a negative, a percent sign, or K, M or B after decimals.
 * `*currency` is NULL, or the same pointer for the same one. */
bool notation_parse(const char *text, decimal_mark mark, double *value, const char **currency);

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
