/* Initialisers in braces, with designators and with inner braces left out (C11 6.7.9). */
#include "lang/front/parser.h"

enum { MAX_OVERRIDE_WORK = 1 << 26 };

typedef struct item {
    int64_t slot;
    const hst_ir_expr *value; /* a scalar or a whole struct; NULL where braces start afresh */
    const hst_ir_type *type;
    hst_span span;
} item;

/* An aggregate that is being filled, and the part of it that comes next. */
typedef struct level {
    const hst_ir_type *type;
    int64_t slot;
    int64_t index;
    struct level *outer;
} level;

typedef struct initialiser {
    hst_parser *p;
    hst_list items;
    int64_t end; /* past the last slot that was named */
    size_t first_access;
} initialiser;

static int64_t part_count(const hst_ir_type *type)
{
    if (type->kind == HST_IR_STRUCT)
        return type->field_count;
    if (type->kind == HST_IR_ARRAY)
        return type->extent ? type->extent->value.i : HST_MAX_TABLE_SLOTS / type->element->slots;
    return 1;
}

static level part_of(level *aggregate)
{
    const hst_ir_type *type = aggregate->type;
    level part = {type, aggregate->slot, 0, aggregate};
    if (type->kind == HST_IR_STRUCT) {
        part.type = type->fields[aggregate->index].type;
        part.slot += type->fields[aggregate->index].slot;
    } else if (type->kind == HST_IR_ARRAY) {
        part.type = type->element;
        part.slot += aggregate->index * type->element->slots;
    }
    return part;
}

static level *descend(hst_parser *p, level *aggregate)
{
    level *part = hst_front_scratch(p->front, sizeof *part);
    *part = part_of(aggregate);
    return part;
}

static void add_item(initialiser *in, level part, const hst_ir_expr *value, hst_span span)
{
    item *added = hst_front_scratch(in->p->front, sizeof *added);
    *added = (item){part.slot, value, part.type, span};
    hst_list_add(in->p->front, &in->items, added);
    if (value && in->end < part.slot + part.type->slots)
        in->end = part.slot + part.type->slots;
}

/* designators: ("[" constant "]" | "." name)+ "=" */
static level *parse_designators(hst_parser *p, level *at)
{
    for (;; at = descend(p, at)) {
        const hst_token *token = hst_take(p);
        if (hst_token_is(token, ".")) {
            const hst_ir_field *field = hst_parse_field(p, at->type);
            at->index = field - at->type->fields;
        } else {
            if (at->type->kind != HST_IR_ARRAY)
                hst_refuse(p->front, token, "'%s' is not an array", hst_type_text(p, at->type));
            at->index = hst_parse_constant(p, "a designator")->value.i;
            if (at->index < 0 || at->index >= part_count(at->type))
                hst_refuse(p->front, token + 1, "this designator is outside '%s'",
                           hst_type_text(p, at->type));
            hst_expect_closing(p, "]", token);
        }
        if (!hst_at(p, ".") && !hst_at(p, "["))
            break;
    }
    hst_expect(p, "=", "after the designator");
    return at;
}

/* Fills the next part of `at`, or that part's first scalar, and returns the level that holds it. */
static level *parse_value(initialiser *in, level *at)
{
    hst_parser *p = in->p;
    const hst_operand operand = hst_parse_assignment(p);
    hst_access_check(p, in->first_access, operand.first_access);
    const hst_ir_type *given = operand.expr ? operand.expr->type : NULL;
    while (!hst_is_scalar(part_of(at).type) && part_of(at).type != given)
        at = descend(p, at);
    add_item(in, part_of(at), hst_operand_as(p, operand, part_of(at).type), operand.span);
    return at;
}

/* list: "{" (designators? (list | assignment) ("," ...)* ","?)? "}" */
static void parse_list(initialiser *in, level aggregate)
{
    hst_parser *p = in->p;
    const hst_token *opening = hst_take(p);
    hst_front_enter(p->front, opening);
    if (aggregate.slot < in->end)
        add_item(in, aggregate, NULL, hst_span_at(opening));
    for (level *at = &aggregate; !hst_at(p, "}");) {
        if (hst_at(p, ".") || hst_at(p, "["))
            at = parse_designators(p, &aggregate);
        for (; at != &aggregate && at->index == part_count(at->type); at->index++)
            at = at->outer;
        if (at->index == part_count(at->type))
            hst_refuse(p->front, p->token, "too many items for '%s'",
                       hst_type_text(p, aggregate.type));
        if (hst_at(p, "{"))
            parse_list(in, part_of(at));
        else
            at = parse_value(in, at);
        at->index++;
        if (!hst_accept(p, ","))
            break;
    }
    hst_expect_closing(p, "}", opening);
    hst_front_leave(p->front);
    if (aggregate.outer && in->end <= aggregate.slot)
        in->end = aggregate.slot + 1;
}

static const hst_ir_expr *place_of(hst_parser *p, const hst_variable *variable, const item *at)
{
    const hst_ir_expr *place = hst_build_variable(p, at->span, variable);
    for (int64_t slot = at->slot; place->type != at->type;) {
        const hst_ir_type *type = place->type;
        if (type->kind == HST_IR_ARRAY) {
            const int64_t index = slot / type->element->slots;
            place =
                hst_build_index(p, at->span, place, hst_build_integer(p, at->span, HST_I32, index));
            slot %= type->element->slots;
            continue;
        }
        const hst_ir_field *field = &type->fields[type->field_count - 1];
        while (field->slot > slot)
            field--;
        place = hst_build_member(p, at->span, place, field);
        slot -= field->slot;
    }
    return place;
}

/* Braces for a part that was filled before discard what it held. */
static void drop_overridden(initialiser *in)
{
    size_t work = 0;
    for (size_t i = 0; i < in->items.count; i++) {
        const item *fresh = in->items.items[i];
        work += fresh->value ? 0 : i;
        if (work > MAX_OVERRIDE_WORK)
            hst_refuse(in->p->front, fresh->span.first,
                       "too many parts of this list are out of order; sort them");
        for (size_t j = 0; !fresh->value && j < i; j++) {
            item *old = in->items.items[j];
            if (old->value && old->slot >= fresh->slot &&
                old->slot + old->type->slots <= fresh->slot + fresh->type->slots)
                old->value = NULL;
        }
    }
}

static const item *first_varying(const initialiser *in)
{
    for (size_t i = 0; i < in->items.count; i++) {
        const item *at = in->items.items[i];
        if (at->value && !hst_is_constant(at->value))
            return at;
    }
    return NULL;
}

static void make_table(const initialiser *in, hst_variable *variable)
{
    hst_parser *p = in->p;
    const int64_t slots = variable->ir.type->slots;
    p->table_slots += slots;
    if (p->table_slots > HST_MAX_TABLE_SLOTS)
        hst_refuse(p->front, variable->token,
                   "the tables hold more than %d scalars; pass large ones as const arrays",
                   HST_MAX_TABLE_SLOTS);
    hst_ir_value *values = hst_front_keep(p->front, (size_t)slots * sizeof *values);
    for (size_t i = 0; i < in->items.count; i++) {
        const item *at = in->items.items[i];
        if (at->value)
            values[at->slot] = at->value->value;
    }
    variable->ir.storage = HST_IR_TABLE;
    variable->ir.values = values;
    hst_list_add(p->front, &p->tables, variable);
}

static void make_local(const initialiser *in, const hst_variable *variable)
{
    hst_parser *p = in->p;
    hst_emit(p, variable->token,
             (hst_ir_stmt){HST_IR_DECLARE, .variable = &variable->ir, .is_zeroed = true});
    const bool is_lone = in->items.count == 1;
    for (size_t i = 0; i < in->items.count; i++) {
        const item *at = in->items.items[i];
        if (at->value && !(is_lone && hst_is_constant(at->value) && at->value->value.u == 0))
            hst_emit_assign(p, at->span.first, place_of(p, variable, at), at->value);
    }
}

static void check_slots(hst_parser *p, const hst_variable *variable)
{
    const hst_ir_type *type = variable->ir.type;
    const bool is_open = type->rank && !type->extent;
    if (!is_open)
        hst_type_require_size(p, variable->token, type);
    const int64_t slots = is_open ? type->element->slots : type->slots;
    if (slots < 0 || slots > HST_MAX_TABLE_SLOTS)
        hst_refuse(p->front, variable->token,
                   "'%s' holds more than %d scalars; pass it as an array parameter",
                   variable->ir.name, HST_MAX_TABLE_SLOTS);
}

void hst_parse_initialiser(hst_parser *p, hst_variable *variable, bool is_static)
{
    hst_ir_variable *ir = &variable->ir;
    check_slots(p, variable);
    if (!hst_at(p, "{"))
        hst_refuse_unexpected(p, "a list in braces");
    initialiser in = {p, .first_access = p->access_count};
    parse_list(&in, (level){.type = ir->type});
    drop_overridden(&in);
    if (ir->type->rank && !ir->type->extent) {
        const int64_t each = ir->type->element->slots;
        const hst_ir_expr *extent =
            hst_build_integer(p, hst_span_at(variable->token), HST_I32, (in.end + each - 1) / each);
        ir->type = hst_type_array(p, variable->token, ir->type->element, extent);
    }
    const item *varying = first_varying(&in);
    if (varying && is_static)
        hst_refuse(p->front, varying->span.first,
                   "a static initialiser must be a constant, without overflow or division by zero");
    if (!varying && !hst_is_scalar(ir->type) && ir->is_const)
        make_table(&in, variable);
    else
        make_local(&in, variable);
}
