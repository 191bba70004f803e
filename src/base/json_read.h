/* Parses JSON (RFC 8259) into a tree. */
#ifndef HST_BASE_JSON_READ_H
#define HST_BASE_JSON_READ_H

#include <hurstle/status.h>

enum { HST_JSON_MAX_BYTES = 1 << 30 };

typedef enum hst_json_kind {
    HST_JSON_NULL,
    HST_JSON_BOOL,
    HST_JSON_NUMBER,
    HST_JSON_TEXT,
    HST_JSON_ARRAY,
    HST_JSON_OBJECT,
} hst_json_kind;

/* Values lie in the file's order, each followed by those inside it. */
typedef struct hst_json_value {
    hst_json_kind kind;
    const char *key; /* in an object */
    const char *text;
    double number; /* 1 or 0 for a bool */
    int64_t count; /* of an array's or object's own members */
    int64_t span;  /* this value and all inside it */
} hst_json_value;

typedef struct hst_json_document {
    char *bytes;
    hst_json_value *values; /* the first is the whole document */
} hst_json_document;

/* `name` begins a refusal. Call hst_json_document_free on failure too. */
hst_status hst_json_parse(const char *name, const char *text, size_t size,
                          hst_json_document *document, hst_error *error);
void hst_json_document_free(hst_json_document *document);

static inline const hst_json_value *hst_json_first(const hst_json_value *container)
{
    return container + 1;
}

static inline const hst_json_value *hst_json_next(const hst_json_value *member)
{
    return member + member->span;
}

/* The last member with this key, or NULL, as it is for anything but an object. */
const hst_json_value *hst_json_member(const hst_json_value *object, const char *key);

#endif
