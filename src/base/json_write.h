/* Writes JSON, with each member of the outermost value on a line of its own. */
#ifndef HST_BASE_JSON_WRITE_H
#define HST_BASE_JSON_WRITE_H

#include <stdbool.h>
#include <stdio.h>

/* Start from zero, but for the first two members. */
typedef struct hst_json {
    FILE *file;
    int inner_lines; /* how many levels further in have a line for each member too */
    int depth;
    bool needs_comma;
} hst_json;

/* `key` is NULL in an array. `bracket` is one of "[{" or "]}". */
void hst_json_open(hst_json *out, const char *key, char bracket);
void hst_json_close(hst_json *out, char bracket);

/* NULL, and a number that is not finite, are null. */
void hst_json_text(hst_json *out, const char *key, const char *text);
void hst_json_number(hst_json *out, const char *key, double number);
void hst_json_bool(hst_json *out, const char *key, bool value);

#endif
