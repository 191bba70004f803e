/* Structs and enums. */
#include "lang/front/parser.h"

#include "base/size.h"

enum { MAX_FIELDS = 1023 };

static const hst_token *accept_tag(hst_parser *p, hst_ir_type_kind kind)
{
    hst_skip_attributes(p);
    if (hst_at(p, "{"))
        return NULL;
    const hst_token *tag = hst_expect_name(p, "a name or '{'");
    const hst_symbol *known = tag->name->tag;
    if (known && known->type.type->kind != kind && (known->scope == p->scope || !hst_at(p, "{")))
        hst_refuse_noting(p->front, tag, hst_token_site(known->token), "it is declared here",
                          "'%s' is %s", tag->name->text,
                          kind == HST_IR_STRUCT ? "an enum, not a struct"
                                                : "a struct, not an enum");
    return tag;
}

static void add_field(hst_parser *p, hst_aggregate *made, hst_declarator member, size_t *capacity)
{
    hst_ir_type *ir = &made->ir;
    const hst_ir_type *type = member.type.type;
    const char *name = member.name->name->text;
    hst_type_require_size(p, member.name, type);
    if (hst_at(p, ":"))
        hst_refuse(p->front, p->token, "Stage C has no bit-fields; use shifts and masks");
    if (member.type.is_const)
        hst_refuse(p->front, member.name, "a member cannot be const; make the variable const");
    for (int i = 0; i < ir->field_count; i++) {
        if (ir->fields[i].name == name)
            hst_refuse(p->front, member.name, "duplicate member '%s'", name);
    }
    if (ir->field_count == MAX_FIELDS || type->slots < 0 ||
        type->slots > HST_MAX_TABLE_SLOTS - ir->slots)
        hst_refuse(p->front, member.name, "a struct holds at most %d members and %d scalars",
                   MAX_FIELDS, HST_MAX_TABLE_SLOTS);
    if (hst_type_depth(type) >= HST_MAX_NESTING)
        hst_refuse(p->front, member.name, "this type nests more than %d levels deep",
                   HST_MAX_NESTING);
    hst_ir_field *fields = hst_front_grow(p->front, (void *)ir->fields, (size_t)ir->field_count,
                                          capacity, sizeof *fields);
    fields[ir->field_count++] = (hst_ir_field){name, type, ir->slots};
    ir->fields = fields;
    ir->slots += type->slots;
    made->bytes = hst_round_up(made->bytes, hst_type_alignment(type)) + hst_type_bytes(type);
    made->alignment = (int)hst_max(made->alignment, hst_type_alignment(type));
    made->depth = (int)hst_max(made->depth, hst_type_depth(type) + 1);
}

/* members: "{" (specifiers declarator ("," declarator)* ";")+ "}" */
static void parse_members(hst_parser *p, hst_aggregate *type)
{
    /* The type stays incomplete until its '}'. */
    hst_aggregate made = {.ir = type->ir, .alignment = 1};
    size_t capacity = 0;
    const hst_token *opening = hst_take(p);
    hst_front_enter(p->front, opening);
    type->alignment = 1;
    do {
        const hst_qualified base = hst_parse_plain_specifiers(p);
        do
            add_field(p, &made, hst_parse_declarator(p, base, true), &capacity);
        while (hst_accept(p, ","));
        hst_expect(p, ";", "after the member");
    } while (!hst_accept(p, "}"));
    hst_front_leave(p->front);

    const size_t size = (size_t)made.ir.field_count * sizeof(hst_ir_field);
    made.ir.fields = memcpy(hst_front_keep(p->front, size), made.ir.fields, size);
    made.bytes = hst_round_up(made.bytes, made.alignment);
    *type = made;
    hst_list_add(p->front, &p->structs, type);
}

/* struct: "struct" name | "struct" name? members */
const hst_ir_type *hst_parse_struct(hst_parser *p)
{
    hst_take(p);
    const hst_token *tag = accept_tag(p, HST_IR_STRUCT);
    const hst_symbol *known = tag ? tag->name->tag : NULL;
    if (known && !hst_at(p, "{"))
        return known->type.type;
    hst_aggregate *type = NULL;
    if (known && known->scope == p->scope && hst_type_alignment(known->type.type) == 0) {
        type = (hst_aggregate *)known->type.type;
    } else {
        type = hst_front_keep(p->front, sizeof *type);
        type->ir = (hst_ir_type){HST_IR_STRUCT, .name = tag ? tag->name->text : NULL};
        if (tag)
            hst_symbol_declare(p, tag, HST_SYMBOL_TAG)->type.type = &type->ir;
    }
    if (hst_at(p, "{"))
        parse_members(p, type);
    return &type->ir;
}

/* enum: "enum" name | "enum" name? "{" name ("=" constant)? ("," ...)* ","? "}"
 * As in gcc, the constants are ints and the type is unsigned unless one of them is negative. */
const hst_ir_type *hst_parse_enum(hst_parser *p)
{
    hst_take(p);
    const hst_token *tag = accept_tag(p, HST_IR_SCALAR);
    if (tag && !hst_at(p, "{")) {
        if (!tag->name->tag)
            hst_refuse(p->front, tag, "enum '%s' is not defined", tag->name->text);
        return tag->name->tag->type.type;
    }
    const hst_token *opening = hst_take(p);
    hst_dtype dtype = HST_U32;
    int64_t value = 0;
    do {
        const hst_token *name = hst_expect_name(p, "an enumerator");
        if (hst_accept(p, "=")) {
            const hst_ir_expr *given = hst_parse_constant(p, "an enumerator's value");
            const bool is_huge = given->type->dtype == HST_U64 && given->value.i < 0;
            value = is_huge ? INT64_MAX : given->value.i;
        }
        if (value < INT32_MIN || value > INT32_MAX)
            hst_refuse(p->front, name, "'%s' does not fit an int; make it a static const",
                       name->name->text);
        dtype = value < 0 ? HST_I32 : dtype;
        hst_symbol_declare(p, name, HST_SYMBOL_CONSTANT)->constant =
            hst_build_integer(p, hst_span_at(name), HST_I32, value++);
    } while (hst_accept(p, ",") && !hst_at(p, "}"));
    hst_expect_closing(p, "}", opening);
    if (tag)
        hst_symbol_declare(p, tag, HST_SYMBOL_TAG)->type.type = hst_ir_scalar_type(dtype);
    return hst_ir_scalar_type(dtype);
}

/* The name after a '.'. */
const hst_ir_field *hst_parse_field(hst_parser *p, const hst_ir_type *type)
{
    if (type->kind != HST_IR_STRUCT)
        hst_refuse(p->front, p->token - 1, "'.' needs a struct, and this is '%s'",
                   hst_type_text(p, type));
    const hst_token *token = hst_expect_name(p, "a member's name");
    for (int i = 0; i < type->field_count; i++) {
        if (type->fields[i].name == token->name->text)
            return &type->fields[i];
    }
    hst_spelling spelling = {.typed = token->name->text};
    for (int i = 0; i < type->field_count; i++)
        hst_spelling_offer(&spelling, type->fields[i].name);
    hst_refuse(p->front, token, "no member named '%s' in '%s'%s", spelling.typed,
               hst_type_text(p, type), spelling.hint);
}
