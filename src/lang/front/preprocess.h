/* The preprocessor, and how its files call each other. */
#ifndef HST_LANG_FRONT_PREPROCESS_H
#define HST_LANG_FRONT_PREPROCESS_H

#include "lang/front/lexer.h"

/* The tokens of front->source with all directives obeyed, ending in an HST_TOKEN_END. */
const hst_token *hst_preprocess(hst_front *front);

/* ---- macro.c. Tokens are passed as the range from `first` up to `end`. ---- */

typedef struct hst_macro {
    const hst_token *name;
    bool is_function;
    bool is_variadic; /* its last parameter is __VA_ARGS__ */
    bool is_active;
    hst_list parameters; /* of hst_name */
    const hst_token *body;
    const hst_token *end;
} hst_macro;

/* `name` follows "#define". */
void hst_macro_define(hst_front *front, const hst_token *name, const hst_token *end);

/* Adds the expansion to `out`. In a condition, `defined` is replaced by its value. */
void hst_macro_expand(hst_front *front, const hst_token *first, const hst_token *end,
                      bool is_condition, hst_tokens *out);

/* Counts tokens against HST_MAX_EXPANSION. */
void hst_macro_count_tokens(hst_front *front, const hst_token *token, size_t count);

/* ---- condition.c ---- */

/* The value of the line whose first word, "if" or "elif", is `directive`. */
bool hst_condition_holds(hst_front *front, const hst_token *directive, const hst_token *end);

/* ---- include.c ---- */

/* What front->files lists. */
typedef struct hst_source_file {
    hst_ir_file ir;
    hst_tokens tokens;
    bool is_once;
    bool was_read;
} hst_source_file;

hst_source_file *hst_source_open_main(hst_front *front);

/* The predefined macros, and those of -D, as directives. */
hst_source_file *hst_source_open_predefined(hst_front *front);
hst_source_file *hst_source_open_define(hst_front *front, const char *definition);

/* The file that an #include in `from` names, where `token` is. */
hst_source_file *hst_source_open_include(hst_front *front, const hst_source_file *from,
                                         const hst_token *token, const char *name, bool is_quoted);

#endif
