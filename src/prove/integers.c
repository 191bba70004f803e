/* C's integers as mathematical ones. Signed arithmetic is exact, since its check has passed.
 * Whatever may wrap has a multiple of 2^bits taken from it. */
#include "prove/encoder.h"
#include "prove/query.h"

enum { MAX_SUMMANDS = 16, SMALL_RANGE = 1 << 24 };

const char *hst_encoder_declare(hst_encoder *encoder, const char *sort)
{
    const char *name = HST_TEXT(encoder, "x%d", ++encoder->names);
    hst_script_add(encoder->region, &encoder->declarations, "(declare-const %s %s)\n", name, sort);
    return name;
}

hst_polynomial hst_encoder_integer(hst_encoder *encoder)
{
    hst_encoder_declare(encoder, "Int");
    return hst_polynomial_single(encoder->region, 1, (hst_monomial){{encoder->names}});
}

static hst_polynomial constant(hst_encoder *encoder, hst_wide value)
{
    return hst_polynomial_constant(encoder->region, value);
}

static hst_polynomial define(hst_encoder *encoder, const char *text)
{
    hst_polynomial name = hst_encoder_integer(encoder);
    HST_ASSERT_TEXT(encoder, "(= %s %s)", hst_encoder_spell(encoder, name), text);
    return name;
}

static hst_polynomial named(hst_encoder *encoder, hst_polynomial a)
{
    return define(encoder, hst_encoder_spell(encoder, a));
}

static const char *within(hst_encoder *encoder, hst_polynomial a, hst_wide least, hst_wide greatest)
{
    const char *from = hst_encoder_number(encoder, least);
    const char *value = hst_encoder_spell(encoder, a);
    return HST_TEXT(encoder, "(<= %s %s %s)", from, value, hst_encoder_number(encoder, greatest));
}

/* a + scale b, for a scale of at most 2^64. */
static hst_polynomial add(hst_encoder *encoder, hst_polynomial a, hst_wide scale, hst_polynomial b)
{
    hst_polynomial sum;
    while (!hst_polynomial_add(encoder->region, a, scale, b, &sum)) {
        a = named(encoder, a);
        b = named(encoder, b);
    }
    return sum.count > MAX_SUMMANDS ? named(encoder, sum) : sum;
}

static hst_polynomial multiply(hst_encoder *encoder, hst_polynomial a, hst_polynomial b)
{
    hst_polynomial product;
    while (a.count * b.count > MAX_SUMMANDS ||
           !hst_polynomial_multiply(encoder->region, a, b, &product)) {
        bool keeps_first = hst_polynomial_is_constant(a) && !hst_polynomial_is_constant(b);
        bool keeps_second = hst_polynomial_is_constant(b) && !hst_polynomial_is_constant(a);
        const hst_polynomial *kept = keeps_first ? &a : &b;
        /* A constant stays one, unless it is itself too large. */
        bool is_small = (keeps_first || keeps_second) && kept->summands[0].coefficient >> 70 == 0;
        a = keeps_first && is_small ? a : named(encoder, a);
        b = keeps_second && is_small ? b : named(encoder, b);
    }
    hst_encoder_note_product(encoder, a, b);
    hst_encoder_note_product(encoder, b, a);
    return product;
}

static hst_polynomial wrap(hst_encoder *encoder, hst_polynomial a, hst_dtype dtype)
{
    hst_wide modulus = (hst_wide)1 << hst_ir_bits(dtype);
    hst_polynomial wrapped = add(encoder, a, -modulus, hst_encoder_integer(encoder));
    HST_ASSERT_TEXT(encoder, "%s",
                    within(encoder, wrapped, hst_ir_least(dtype), hst_ir_greatest(dtype)));
    return wrapped;
}

/* Towards zero, as C divides; or down, by a positive divisor. */
static hst_division divide(hst_encoder *encoder, hst_polynomial a, hst_polynomial b,
                           bool rounds_down)
{
    for (size_t i = 0; i < encoder->divisions.count; i++) {
        const hst_division *known = &encoder->divisions.items[i];
        if (known->rounds_down == rounds_down && hst_polynomial_equal(known->dividend, a) &&
            hst_polynomial_equal(known->divisor, b))
            return *known;
    }
    hst_division made = {.dividend = a, .divisor = b, .rounds_down = rounds_down};
    made.quotient = hst_encoder_integer(encoder);
    made.remainder = hst_encoder_integer(encoder);
    hst_polynomial sum = add(encoder, multiply(encoder, made.quotient, b), 1, made.remainder);
    const hst_polynomial parts[] = {a, b, made.quotient, made.remainder, sum};
    hst_script names = {0};
    for (int i = 0; i < 5; i++)
        hst_script_add(encoder->region, &names, "(%c %s)", "abqrs"[i],
                       hst_encoder_spell(encoder, parts[i]));
    if (rounds_down)
        HST_ASSERT_TEXT(encoder, "(let (%s) (=> (> b 0) (and (= a s) (<= 0 r) (< r b))))",
                        names.items);
    else
        HST_ASSERT_TEXT(encoder,
                        "(let (%s) (and (=> (> b 0) (< (- b) r b)) (=> (< b 0) (< b r (- b))) "
                        "(= a s) (=> (>= a 0) (>= r 0)) (=> (<= a 0) (<= r 0)) "
                        "(=> (and (>= a 0) (> b 0)) (<= 0 q a))))",
                        names.items);
    HST_PUSH(encoder->region, encoder->divisions, made);
    return made;
}

static hst_polynomial low_bits(hst_encoder *encoder, hst_polynomial a, int count)
{
    if (count == 0)
        return constant(encoder, 0);
    return divide(encoder, a, constant(encoder, (hst_wide)1 << count), true).remainder;
}

/* Each run of ones in the mask is the difference of two remainders. */
static hst_polynomial masked(hst_encoder *encoder, hst_polynomial a, hst_wide mask)
{
    if (mask < 0)
        return add(encoder, a, -1, masked(encoder, a, ~mask));
    hst_polynomial sum = constant(encoder, 0);
    for (int bit = 0; bit <= 64; bit++) {
        int change = (bit > 0 && (mask >> (bit - 1) & 1)) - (int)(mask >> bit & 1);
        if (change)
            sum = add(encoder, sum, change, low_bits(encoder, a, bit));
    }
    return sum;
}

static bool has_few_runs(const hst_term *mask)
{
    return mask->op == HST_TERM_CONSTANT &&
           __builtin_popcountll(mask->value.u ^ mask->value.u >> 1) <= 4;
}

/* In two's complement of unlimited width, where a | b is a + b - (a & b). */
static hst_polynomial bit_and(hst_encoder *encoder, const hst_term *term, hst_polynomial a,
                              hst_polynomial b)
{
    if (has_few_runs(term->operands[1]))
        return masked(encoder, a, term->operands[1]->least);
    if (has_few_runs(term->operands[0]))
        return masked(encoder, b, term->operands[0]->least);
    encoder->is_approximate = true;
    hst_wide power = 1;
    while (power <= term->operands[0]->greatest || power <= term->operands[1]->greatest)
        power *= 2;
    hst_polynomial result = hst_encoder_integer(encoder);
    const char *first = hst_encoder_spell(encoder, a);
    const char *second = hst_encoder_spell(encoder, b);
    const char *both = hst_encoder_spell(encoder, result);
    HST_ASSERT_TEXT(encoder,
                    "(let ((a %s) (b %s) (r %s) (p %s)) (and (=> (>= a 0) (<= 0 r a)) "
                    "(=> (>= b 0) (<= 0 r b)) (=> (and (< a 0) (< b 0)) (and (<= r a) (<= r b))) "
                    "(=> (or (< a 0) (< b 0)) (< (+ a b) r)) "
                    "(=> (and (< a p) (< b p)) (< (+ a b) (+ r p)))))",
                    first, second, both, hst_encoder_number(encoder, power));
    return result;
}

static hst_polynomial power_of_two(hst_encoder *encoder, const hst_term *count, hst_polynomial a)
{
    int top = hst_ir_bits(count->dtype) - 1;
    int fewest = (int)hst_wide_min(hst_wide_max(count->least, 0), top);
    int most = (int)hst_wide_min(hst_wide_max(count->greatest, 0), top);
    if (fewest == most)
        return constant(encoder, (hst_wide)1 << most);
    encoder->is_approximate = true;
    const char *bits = hst_encoder_spell(encoder, named(encoder, a));
    const char *power = hst_encoder_number(encoder, (hst_wide)1 << most);
    for (int i = most - 1; i >= fewest; i--)
        power = HST_TEXT(encoder, "(ite (<= %s %d) %s %s)", bits, i,
                         hst_encoder_number(encoder, (hst_wide)1 << i), power);
    return define(encoder, power);
}

/* Multiplying out loses the range of a product, which this tells the solver again. */
static void bound_product(hst_encoder *encoder, const hst_term *term, hst_polynomial a,
                          hst_polynomial b, hst_polynomial product)
{
    const hst_term *first = term->operands[0];
    const hst_term *second = term->operands[1];
    if (hst_polynomial_is_constant(a) || hst_polynomial_is_constant(b))
        return;
    if (first == second)
        HST_ASSERT_TEXT(encoder, "(>= %s 0)", hst_encoder_spell(encoder, product));
    if (!term->is_exact)
        return;
    const char *left = within(encoder, a, first->least, first->greatest);
    const char *right = within(encoder, b, second->least, second->greatest);
    const char *result = within(encoder, product, term->least, term->greatest);
    HST_ASSERT_TEXT(encoder, "(=> (and %s %s) %s)", left, right, result);
}

/* So that a product with a small factor is compared with that factor's greatest multiple. */
static void note_range(hst_encoder *encoder, const hst_term *term, hst_polynomial a,
                       hst_polynomial factor)
{
    if (!hst_polynomial_is_constant(a) && term->greatest < SMALL_RANGE)
        hst_encoder_note_product(encoder, factor, constant(encoder, term->greatest));
}

static hst_polynomial operate(hst_encoder *encoder, const hst_term *term, hst_polynomial a,
                              hst_polynomial b)
{
    switch (term->op) {
    case HST_TERM_ADD:
        return add(encoder, a, 1, b);
    case HST_TERM_SUBTRACT:
        return add(encoder, a, -1, b);
    case HST_TERM_MULTIPLY: {
        note_range(encoder, term->operands[0], a, b);
        note_range(encoder, term->operands[1], b, a);
        hst_polynomial product = multiply(encoder, a, b);
        bound_product(encoder, term, a, b, product);
        return product;
    }
    case HST_TERM_DIVIDE:
        return divide(encoder, a, b, false).quotient;
    case HST_TERM_REMAINDER:
        return divide(encoder, a, b, false).remainder;
    case HST_TERM_SHIFT_LEFT:
        return multiply(encoder, a, power_of_two(encoder, term->operands[1], b));
    case HST_TERM_SHIFT_RIGHT:
        return divide(encoder, a, power_of_two(encoder, term->operands[1], b), true).quotient;
    case HST_TERM_BIT_AND:
        return bit_and(encoder, term, a, b);
    default: {
        hst_polynomial sum = add(encoder, a, 1, b);
        return add(encoder, sum, term->op == HST_TERM_BIT_OR ? -1 : -2,
                   bit_and(encoder, term, a, b));
    }
    }
}

static hst_polynomial encode_integer(hst_encoder *encoder, hst_term *term)
{
    if (term->op == HST_TERM_CONSTANT)
        return constant(encoder, term->least);
    if (term->op == HST_TERM_VARIABLE || term->op == HST_TERM_READ) {
        hst_polynomial name = hst_encoder_integer(encoder);
        HST_ASSERT_TEXT(encoder, "%s", within(encoder, name, term->least, term->greatest));
        return name;
    }
    const hst_encoded *a = hst_encode(encoder, term->operands[0]);
    if (term->op == HST_TERM_NARROW || term->op == HST_TERM_CONVERT)
        return term->is_exact ? a->polynomial : wrap(encoder, a->polynomial, term->dtype);
    hst_polynomial b = hst_encode(encoder, term->operands[1])->polynomial;
    if (term->op == HST_TERM_SELECT) {
        const char *first = hst_encoder_spell(encoder, b);
        const char *second =
            hst_encoder_spell(encoder, hst_encode(encoder, term->operands[2])->polynomial);
        return define(encoder, HST_TEXT(encoder, "(ite %s %s %s)", a->text, first, second));
    }
    hst_polynomial result = operate(encoder, term, a->polynomial, b);
    bool wraps = !term->is_exact && !hst_ir_is_signed(term->dtype);
    return wraps ? wrap(encoder, result, term->dtype) : result;
}

static const char *encode_condition(hst_encoder *encoder, hst_term *term)
{
    if (term->op == HST_TERM_CONSTANT)
        return hst_term_is(term, true) ? "true" : "false";
    if (term->op == HST_TERM_VARIABLE || term->op == HST_TERM_READ) {
        const char *name = hst_encoder_declare(encoder, "Bool");
        return term->least == term->greatest ? (term->least ? "true" : "false") : name;
    }
    const hst_encoded *a = hst_encode(encoder, term->operands[0]);
    if (term->op == HST_TERM_NOT)
        return HST_TEXT(encoder, "(not %s)", a->text);
    hst_dtype dtype = term->operands[0]->dtype;
    if (term->op == HST_TERM_FITS)
        return within(encoder, a->polynomial, hst_ir_least(dtype), hst_ir_greatest(dtype));
    const hst_encoded *b = hst_encode(encoder, term->operands[1]);
    if (term->op == HST_TERM_EQUAL || term->op == HST_TERM_LESS) {
        const char *first = hst_encoder_spell(encoder, a->polynomial);
        return HST_TEXT(encoder, "(%s %s %s)", term->op == HST_TERM_LESS ? "<" : "=", first,
                        hst_encoder_spell(encoder, b->polynomial));
    }
    const char *third =
        term->op == HST_TERM_SELECT ? hst_encode(encoder, term->operands[2])->text : NULL;
    const char *name = hst_encoder_declare(encoder, "Bool");
    if (third)
        HST_ASSERT_TEXT(encoder, "(= %s (ite %s %s %s))", name, a->text, b->text, third);
    else
        HST_ASSERT_TEXT(encoder, "(= %s (%s %s %s))", name, term->op == HST_TERM_AND ? "and" : "or",
                        a->text, b->text);
    return name;
}

const hst_encoded *hst_encode(hst_encoder *encoder, hst_term *term)
{
    if (term->pass == encoder->terms->pass)
        return term->note;
    hst_encoded *encoded = hst_region_allocate(encoder->region, 1, sizeof *encoded);
    bool is_leaf = term->op <= HST_TERM_READ;
    if (hst_ir_is_float(term->dtype) || (!is_leaf && hst_ir_is_float(term->operands[0]->dtype)))
        *encoded = hst_encode_real(encoder, term);
    else if (term->dtype == HST_BOOL)
        encoded->text = encode_condition(encoder, term);
    else
        encoded->polynomial = encode_integer(encoder, term);
    term->pass = encoder->terms->pass;
    term->note = encoded;
    return encoded;
}

hst_query hst_query_numbers(hst_region *region, hst_terms *terms, const hst_term_list *asserted,
                            const hst_term_list *wanted, hst_encoding encoding)
{
    hst_encoder encoder = {.region = region,
                           .terms = terms,
                           .is_nonlinear = encoding == HST_ENCODING_NONLINEAR,
                           .farthest = encoding == HST_ENCODING_FAR ? 6 : 2};
    terms->pass++;
    for (size_t i = 0; i < asserted->count; i++) {
        const char *text = hst_encode(&encoder, asserted->items[i])->text;
        HST_ASSERT_TEXT(&encoder, "%s", text);
    }
    hst_script expressions = {0};
    for (size_t i = 0; i < wanted->count; i++) {
        const hst_encoded *value = hst_encode(&encoder, wanted->items[i]);
        hst_script_add(region, &expressions, "%s %s ", value->is_nan ? value->is_nan : "",
                       value->text ? value->text : hst_encoder_spell(&encoder, value->polynomial));
    }
    hst_encoder_add_rounding_lemmas(&encoder);
    hst_encoder_add_product_lemmas(&encoder);
    hst_script_add(region, &encoder.declarations, "%s",
                   encoder.assertions.items ? encoder.assertions.items : "");
    return (hst_query){encoder.declarations.items, expressions.items, encoder.has_products,
                       encoder.is_approximate};
}
