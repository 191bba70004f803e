#include "csv/notation.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char *const missing_markers[] = {
    "",     ".",    "..",       "...",  "-",       "--",   "\u2013", "\u2014",
    "?",    "NA",   "N/A",      "n.a.", "#N/A",    "<NA>", "ND",     "NaN",
    "-NaN", "null", "#N/A N/A", "\\N",  "missing", "none", "#NV",    NULL};

mark_evidence notation_evidence(const char *text)
{
    double with_point = 0;
    double with_comma = 0;
    const char *currency = NULL;
    bool fits_comma = notation_parse(text, MARK_COMMA, &with_comma, &currency);
    if (!notation_parse(text, MARK_POINT, &with_point, &currency))
        return fits_comma ? FITS_COMMA : NOT_A_NUMBER;
    if (!fits_comma)
        return FITS_POINT;
    if (!strpbrk(text, ".,") || with_point == with_comma)
        return FITS_BOTH;
    /* Pounds and leading dollars go with a decimal point. */
    return text[0] == '$' || strstr(text, "\u00a3") ? FITS_POINT : FITS_UNALIKE;
}

bool text_is_missing(const char *text, const reading *how)
{
    for (int64_t i = 0; i < how->missing_markers.count; i++)
        if (strcasecmp(text, how->missing_markers.words[i]) == 0)
            return true;
    for (const char *const *marker = missing_markers; !isdigit((unsigned char)*text) && *marker;
         marker++)
        if ((*text | ' ') == (**marker | ' ') && strcasecmp(text, *marker) == 0)
            return true;
    return false;
}
