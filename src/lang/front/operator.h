/* C's binary operators, for the grammars of expressions and of #if. */
#ifndef HST_LANG_FRONT_OPERATOR_H
#define HST_LANG_FRONT_OPERATOR_H

#include "lang/front/front.h"

typedef struct hst_operator {
    hst_ir_op op;
    int precedence; /* from 1 for ||; 0 if the token is no such operator */
} hst_operator;

hst_operator hst_operator_find(const hst_token *token);

/* The operator of a compound assignment such as +=. */
hst_operator hst_operator_find_compound(const hst_token *token);

static inline bool hst_op_is_shift(hst_ir_op op)
{
    return op == HST_IR_SHIFT_LEFT || op == HST_IR_SHIFT_RIGHT;
}

static inline bool hst_op_is_comparison(hst_ir_op op)
{
    return op >= HST_IR_EQUAL && op <= HST_IR_GREATER_EQUAL;
}

#endif
