/* What an operation does to values: the one definition, for folding constants and interpreting. */
#ifndef HST_LANG_ARITHMETIC_H
#define HST_LANG_ARITHMETIC_H

#include "lang/ir.h"

typedef enum hst_ir_fault {
    HST_IR_NO_FAULT,
    HST_IR_FAILS_CHECK,    /* what the node's `check` is for */
    HST_IR_FAILS_OVERFLOW, /* what its `overflow` is for; the result has wrapped */
} hst_ir_fault;

/* A binary operator or comparison on operands of type `dtype`. A shift's count has any type. */
hst_ir_fault hst_ir_apply_binary(hst_ir_op op, hst_dtype dtype, hst_ir_value a, hst_ir_value b,
                                 hst_ir_value *result);

/* Any node but a place, a LOAD, a CONSTANT or a lazy one, given its operands' values. */
hst_ir_fault hst_ir_apply(const hst_ir_expr *expr, const hst_ir_value operands[3],
                          hst_ir_value *result);

#endif
