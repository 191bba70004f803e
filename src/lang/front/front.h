/* What every pass of the front end shares: memory, names, tokens and refusals.
 *
 * All memory is in two arenas, so a refusal jumps straight out to hst_ir_parse. */
#ifndef HST_LANG_FRONT_FRONT_H
#define HST_LANG_FRONT_FRONT_H

#include "base/spelling.h"
#include "lang/arena.h"
#include "lang/parse.h"

#include <setjmp.h>
#include <string.h>

enum {
    HST_MAX_SOURCE_BYTES = 1 << 20,
    HST_MAX_NESTING = 256,
    HST_MAX_EXPANSION = 1 << 20, /* tokens that macros and repeated includes may handle */
};

/* A spelling, stored once, with what it stands for at present. */
typedef struct hst_name {
    const char *text;
    size_t length;
    struct hst_name *next;
    struct hst_macro *macro;
    struct hst_symbol *symbol;
    struct hst_symbol *tag;
    int keyword;
    int owner;  /* which set of unique names has taken it */
    int suffix; /* the last that was added to it, in the set `suffix_owner` */
    int suffix_owner;
} hst_name;

typedef enum hst_token_kind {
    HST_TOKEN_END,
    HST_TOKEN_WORD,
    HST_TOKEN_NUMBER,
    HST_TOKEN_CHARACTER,
    HST_TOKEN_STRING,
    HST_TOKEN_PUNCTUATOR,
    HST_TOKEN_STRAY,
} hst_token_kind;

typedef struct hst_token {
    hst_token_kind kind;
    bool starts_line;
    bool follows_space;
    bool is_painted; /* it named a macro within that macro's expansion, so is never expanded */
    hst_name *name;
    hst_ir_position position;       /* where it is spelled */
    const struct hst_token *origin; /* the use of the macro whose body it came from, or NULL */
} hst_token;

/* Both grow in the scratch arena. Start with {0}. */
typedef struct hst_tokens {
    hst_token *items;
    size_t count;
    size_t capacity;
} hst_tokens;

typedef struct hst_list {
    void **items;
    size_t count;
    size_t capacity;
} hst_list;

typedef struct hst_front {
    const hst_ir_source *source;
    hst_arena *kept;    /* becomes the program's */
    hst_arena *scratch; /* is freed after parsing */
    hst_error *error;
    hst_status status;
    jmp_buf escape;

    hst_name **buckets;
    size_t bucket_count;
    size_t name_count;
    hst_list files;
    const hst_token *latest; /* where to report a limit that no token is at hand for */
    size_t expanded;
    int depth;
} hst_front;

/* Zeroed memory. */
void *hst_front_keep(hst_front *front, size_t size);
void *hst_front_scratch(hst_front *front, size_t size);
char *hst_front_keep_text(hst_front *front, const char *text, size_t length);
/* The list's items as an array that the program keeps. */
void *hst_front_keep_list(hst_front *front, const hst_list *list);

/* Returns scratch memory that has the `count` items of `items` and room for one more. */
void *hst_front_grow(hst_front *front, void *items, size_t count, size_t *capacity, size_t size);
void hst_tokens_add(hst_front *front, hst_tokens *tokens, hst_token token);
void hst_list_add(hst_front *front, hst_list *list, void *item);

hst_name *hst_name_find(hst_front *front, const char *text, size_t length);

static inline hst_name *hst_name_of(hst_front *front, const char *text)
{
    return hst_name_find(front, text, strlen(text));
}

static inline bool hst_token_is(const hst_token *token, const char *text)
{
    return token->name->text[0] == text[0] && strcmp(token->name->text, text) == 0;
}

/* Where the user wrote the token, or used the macro that it came from. */
hst_ir_position hst_token_site(const hst_token *token);

/* Count a level of nesting, and refuse one too many. */
void hst_front_enter(hst_front *front, const hst_token *token);
void hst_front_leave(hst_front *front);

/* Gives up with a status whose message has been set. */
_Noreturn void hst_front_escape(hst_front *front, hst_status status);

_Noreturn void hst_refuse(hst_front *front, const hst_token *token, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* With a note about a second place. */
_Noreturn void hst_refuse_noting(hst_front *front, const hst_token *token, hst_ir_position other,
                                 const char *note, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

#endif
