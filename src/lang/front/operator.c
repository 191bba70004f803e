#include "lang/front/operator.h"

static const hst_operator operators[] = {
    {HST_IR_OR, 1},          {HST_IR_AND, 2},           {HST_IR_BIT_OR, 3},
    {HST_IR_BIT_XOR, 4},     {HST_IR_BIT_AND, 5},       {HST_IR_EQUAL, 6},
    {HST_IR_NOT_EQUAL, 6},   {HST_IR_LESS, 7},          {HST_IR_LESS_EQUAL, 7},
    {HST_IR_GREATER, 7},     {HST_IR_GREATER_EQUAL, 7}, {HST_IR_SHIFT_LEFT, 8},
    {HST_IR_SHIFT_RIGHT, 8}, {HST_IR_ADD, 9},           {HST_IR_SUBTRACT, 9},
    {HST_IR_MULTIPLY, 10},   {HST_IR_DIVIDE, 10},       {HST_IR_REMAINDER, 10},
};

static hst_operator find(const char *text, size_t length)
{
    for (size_t i = 0; i < sizeof operators / sizeof operators[0]; i++) {
        const char *spelling = hst_ir_op_spelling(operators[i].op);
        if (spelling[0] == text[0] && strlen(spelling) == length &&
            strncmp(spelling, text, length) == 0)
            return operators[i];
    }
    return (hst_operator){0};
}

hst_operator hst_operator_find(const hst_token *token)
{
    return find(token->name->text, token->name->length);
}

hst_operator hst_operator_find_compound(const hst_token *token)
{
    const hst_name *name = token->name;
    if (name->length < 2 || name->text[name->length - 1] != '=')
        return (hst_operator){0};
    const hst_operator found = find(name->text, name->length - 1);
    return hst_op_is_comparison(found.op) ? (hst_operator){0} : found;
}
