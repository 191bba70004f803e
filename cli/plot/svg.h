/* Writes SVG's markup and text. A failed write is remembered, and reported by svg_flush. */
#ifndef HURSTLE_CLI_PLOT_SVG_H
#define HURSTLE_CLI_PLOT_SVG_H

#include "io/output.h"

/* Start from {.out = ..., .error = ...}. */
typedef struct svg {
    output *out;
    hst_error *error;
    hst_status status;
    size_t used;
    char buffer[1 << 14];
} svg;

/* Markup of our own, of under 512 bytes. */
void svg_put(svg *to, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A <text> element. Past `max_length` characters, its middle becomes an ellipsis. What XML cannot
 * hold becomes U+FFFD. */
void svg_text(svg *to, double x, double y, const char *attributes, const char *text,
              int64_t max_length);

hst_status svg_flush(svg *to);

#endif
