/* JSON on standard output, with each member of the outermost array on a line of its own. */
#ifndef HURSTLE_CLI_FORMATS_JSON_H
#define HURSTLE_CLI_FORMATS_JSON_H

#include <stdbool.h>

/* Start from zero. */
typedef struct json {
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
