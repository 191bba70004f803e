/* Text to preprocessing tokens, and the values of literals. */
#ifndef HST_LANG_FRONT_LEXER_H
#define HST_LANG_FRONT_LEXER_H

#include "lang/front/front.h"

/* The last token is an HST_TOKEN_END that starts a line. */
hst_tokens hst_lex(hst_front *front, const hst_ir_file *file);

typedef struct hst_literal {
    hst_dtype dtype;
    hst_ir_value value;
} hst_literal;

/* Of a number or a character constant. */
hst_literal hst_literal_read(hst_front *front, const hst_token *token);

#endif
