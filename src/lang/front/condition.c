/* The expressions of #if and #elif, in which every integer has 64 bits. */
#include "lang/front/preprocess.h"

#include "lang/arithmetic.h"
#include "lang/front/operator.h"

typedef struct evaluator {
    hst_front *front;
    const hst_token *token;
} evaluator;

/* An operand that is not `live` is parsed, but may divide by zero. */
static hst_literal conditional(evaluator *in, bool live);

static hst_literal truth(bool value)
{
    return (hst_literal){HST_I64, {.i = value}};
}

static void expect(evaluator *in, const char *text)
{
    if (!hst_token_is(in->token, text))
        hst_refuse(in->front, in->token, "expected '%s' in the condition", text);
    in->token++;
}

/* unary: number | name | "(" conditional ")" | ("+" | "-" | "~" | "!") unary */
static hst_literal unary(evaluator *in, bool live)
{
    const hst_token *token = in->token++;
    if (token->kind == HST_TOKEN_WORD)
        return truth(false);
    if (token->kind == HST_TOKEN_NUMBER || token->kind == HST_TOKEN_CHARACTER) {
        hst_literal literal = hst_literal_read(in->front, token);
        if (hst_ir_is_float(literal.dtype))
            hst_refuse(in->front, token, "the preprocessor's conditions take integers only");
        const bool is_unsigned =
            strpbrk(token->name->text, "uU") && token->kind == HST_TOKEN_NUMBER;
        literal.dtype = is_unsigned || literal.dtype == HST_U64 ? HST_U64 : HST_I64;
        return literal;
    }
    const char sign = token->name->text[0];
    if (token->kind != HST_TOKEN_PUNCTUATOR || token->name->length != 1 || !strchr("(+-~!", sign))
        hst_refuse(in->front, token, "expected a value in the condition");
    hst_front_enter(in->front, token);
    hst_literal result = sign == '(' ? conditional(in, live) : unary(in, live);
    hst_front_leave(in->front);
    if (sign == '(')
        expect(in, ")");
    else if (sign == '-')
        result.value.u = -result.value.u;
    else if (sign == '~')
        result.value.u = ~result.value.u;
    return sign == '!' ? truth(result.value.u == 0) : result;
}

static hst_dtype common_type(hst_literal a, hst_literal b)
{
    return a.dtype == HST_U64 ? HST_U64 : b.dtype;
}

/* binary: unary (operator unary)* */
static hst_literal binary(evaluator *in, int least, bool live)
{
    hst_literal left = unary(in, live);
    for (hst_operator found; (found = hst_operator_find(in->token)).precedence >= least;) {
        const hst_token *token = in->token++;
        const bool is_lazy = found.op == HST_IR_AND || found.op == HST_IR_OR;
        const bool is_decided = is_lazy && (left.value.u != 0) == (found.op == HST_IR_OR);
        const hst_literal right = binary(in, found.precedence + 1, live && !is_decided);
        if (is_lazy) {
            left = truth((is_decided ? left : right).value.u != 0);
            continue;
        }
        const hst_dtype dtype = hst_op_is_shift(found.op) ? left.dtype : common_type(left, right);
        const hst_ir_fault fault =
            hst_ir_apply_binary(found.op, dtype, left.value, right.value, &left.value);
        if (fault == HST_IR_FAILS_CHECK && live)
            hst_refuse(in->front, token, "%s in the condition",
                       hst_op_is_shift(found.op) ? "shift count out of range" : "division by zero");
        left.dtype = hst_op_is_comparison(found.op) ? HST_I64 : dtype;
    }
    return left;
}

/* conditional: binary ("?" conditional ":" conditional)? */
static hst_literal conditional(evaluator *in, bool live)
{
    const hst_literal test = binary(in, 1, live);
    if (!hst_token_is(in->token, "?"))
        return test;
    hst_front_enter(in->front, in->token++);
    const hst_literal yes = conditional(in, live && test.value.u);
    expect(in, ":");
    const hst_literal no = conditional(in, live && !test.value.u);
    hst_front_leave(in->front);
    return (hst_literal){common_type(yes, no), test.value.u ? yes.value : no.value};
}

bool hst_condition_holds(hst_front *front, const hst_token *directive, const hst_token *end)
{
    hst_tokens tokens = {0};
    hst_macro_expand(front, directive + 1, end, true, &tokens);
    const hst_token last = {.name = hst_name_of(front, ""), .position = end[-1].position};
    hst_tokens_add(front, &tokens, last);
    evaluator in = {front, tokens.items};
    const hst_literal result = conditional(&in, true);
    if (in.token->kind != HST_TOKEN_END)
        hst_refuse(front, in.token, "expected an operator in the condition");
    return result.value.u != 0;
}
