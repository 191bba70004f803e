/* Reads a JSON file (RFC 8259) into a tree. */
#ifndef HURSTLE_CLI_SUPPORT_JSON_READ_H
#define HURSTLE_CLI_SUPPORT_JSON_READ_H

#include "io/input.h"

enum { JSON_MOST_BYTES = 1 << 30 };

typedef enum json_kind {
    JSON_NULL,
    JSON_BOOL,
    JSON_NUMBER,
    JSON_TEXT,
    JSON_ARRAY,
    JSON_OBJECT,
} json_kind;

/* Values lie in the file's order, each followed by those inside it. */
typedef struct json_value {
    json_kind kind;
    const char *key; /* in an object */
    const char *text;
    double number; /* 1 or 0 for a bool */
    int64_t count; /* of an array's or object's own members */
    int64_t span;  /* this value and all inside it */
} json_value;

typedef struct json_document {
    char *bytes;
    json_value *values; /* the first is the whole document */
} json_document;

/* Call json_document_free on failure too. */
hst_status json_read(input *in, json_document *document, hst_error *error);
void json_document_free(json_document *document);

static inline const json_value *json_first(const json_value *container)
{
    return container + 1;
}

static inline const json_value *json_next(const json_value *member)
{
    return member + member->span;
}

/* The last member with this key, or NULL, as it is for anything but an object. */
const json_value *json_member(const json_value *object, const char *key);

#endif
