/* Numbers as people and spreadsheets write them. */
#ifndef HST_BASE_NOTATION_H
#define HST_BASE_NOTATION_H

#include <stdbool.h>

/* What hst_number_parse takes, with `mark`, '.' or ',', for its point, and also with thousands
 * separators, a currency, brackets or a later minus for a negative, a percent sign, or K, M or B
 * after decimals. `*currency` is NULL, or the same pointer for the same one. */
bool hst_notation_parse(const char *text, char mark, double *value, const char **currency);

#endif
