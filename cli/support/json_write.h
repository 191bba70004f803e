/* Writes JSON, with each member of the outermost value on a line of its own. */
#ifndef HURSTLE_CLI_SUPPORT_JSON_WRITE_H
#define HURSTLE_CLI_SUPPORT_JSON_WRITE_H

#include <stdbool.h>
#include <stdio.h>

/* Start from zero, but for the first two members. */
typedef struct json {
    FILE *file;      /* NULL is standard output */
    int inner_lines; /* how many levels further in have a line for each member too */
    int depth;
    bool needs_comma;
} json;

/* `key` is NULL in an array. `bracket` is one of "[{" or "]}". */
void json_open(json *out, const char *key, char bracket);
void json_close(json *out, char bracket);

/* NULL, and a number that is not finite, are null. */
void json_text(json *out, const char *key, const char *text);
void json_number(json *out, const char *key, double number);
void json_bool(json *out, const char *key, bool value);

#endif
