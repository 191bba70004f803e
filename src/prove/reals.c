/* IEEE floats as reals. A float is a flag for NaN and a real, and infinity is some real above the
 * greatest double. Comparisons, signs and roundings to integers are exact. Of a result r that is
 * an exact value e rounded to nearest, the solver learns only that
 *
 *     |r - e| <= u |e| + the least normal float, unless |e| is past the greatest float,
 *     e <= c gives r <= c, and e >= c gives r >= c, for floats c that are at hand. */
#include "prove/encoder.h"

#include <float.h>
#include <math.h>

enum { MAX_BREAKPOINTS = 12, MAX_DEPTH = 48 };

/* Exactly, and with no decimal point from the locale. */
static const char *spell(hst_encoder *encoder, double value)
{
    if (value < 0)
        return HST_TEXT(encoder, "(- %s)", spell(encoder, -value));
    int halvings = 0;
    for (value = fabs(value); value != floor(value); halvings++)
        value *= 2;
    const char *text = HST_TEXT(encoder, "%.0f.0", value);
    for (; halvings > 0; halvings -= 1000)
        text =
            HST_TEXT(encoder, "(/ %s %.0f.0)", text, ldexp(1, halvings < 1000 ? halvings : 1000));
    return text;
}

/* The greatest float of the type. */
static const char *limit(hst_encoder *encoder, hst_dtype dtype)
{
    if (!encoder->has_limits) {
        encoder->has_limits = true;
        const char *single = spell(encoder, FLT_MAX);
        hst_script_add(encoder->region, &encoder->declarations,
                       "(define-fun most32 () Real %s)\n(define-fun most64 () Real %s)\n"
                       "(declare-const infinity Real)\n(assert (> infinity most64))\n",
                       single, spell(encoder, DBL_MAX));
    }
    return dtype == HST_F32 ? "most32" : "most64";
}

static const char *size_of(hst_encoder *encoder, const char *a)
{
    return HST_TEXT(encoder, "(ite (< %s 0.0) (- %s) %s)", a, a, a);
}

static const char *is_finite(hst_encoder *encoder, hst_term *term)
{
    const hst_encoded *a = hst_encode(encoder, term);
    const char *most = limit(encoder, term->dtype);
    return HST_TEXT(encoder, "(and (not %s) (<= (- %s) %s %s))", a->is_nan, most, a->text, most);
}

static const char *define(hst_encoder *encoder, const char *sort, const char *text)
{
    const char *name = hst_encoder_declare(encoder, sort);
    HST_ASSERT_TEXT(encoder, "(= %s %s)", name, text);
    return name;
}

static hst_encoded any_float(hst_encoder *encoder)
{
    hst_encoded result = {.text = hst_encoder_declare(encoder, "Real")};
    result.is_nan = hst_encoder_declare(encoder, "Bool");
    return result;
}

static hst_encoded constant(hst_encoder *encoder, hst_term *term)
{
    double value = term->value.f;
    if (isnan(value))
        return (hst_encoded){.text = "0.0", .is_nan = "true"};
    if (isinf(value)) {
        limit(encoder, term->dtype);
        return (hst_encoded){.text = value > 0 ? "infinity" : "(- infinity)", .is_nan = "false"};
    }
    if (value != 0 && encoder->breakpoints.count < MAX_BREAKPOINTS)
        HST_PUSH(encoder->region, encoder->breakpoints, term);
    return (hst_encoded){.text = spell(encoder, value), .is_nan = "false"};
}

static hst_encoded rounded(hst_encoder *encoder, const hst_term *term, const char *premise,
                           const char *exact)
{
    hst_rounding rounding = {term, define(encoder, "Bool", premise), NULL};
    rounding.exact = define(encoder, "Real", exact);
    HST_PUSH(encoder->region, encoder->roundings, rounding);
    return any_float(encoder);
}

/* A real that is a b, as far as linear facts can say. */
static const char *product(hst_encoder *encoder, const char *a, const char *b)
{
    /* The second and third are the upper bounds of the uniform random numbers. */
    static const double scales[] = {1, 1 - 0x1p-24, 1 - 0x1p-33, 0x1p8, 0x1p16, 0x1p32};
    const char *p = hst_encoder_declare(encoder, "Real");
    encoder->has_products = true;
    if (encoder->is_nonlinear)
        HST_ASSERT_TEXT(encoder, "(= %s (* %s %s))", p, a, b);
    const char *sizes[] = {define(encoder, "Real", size_of(encoder, a)), NULL, NULL};
    sizes[1] = define(encoder, "Real", size_of(encoder, b));
    sizes[2] = define(encoder, "Real", size_of(encoder, p));
    HST_ASSERT_TEXT(encoder,
                    "(let ((a %s) (b %s) (p %s)) (and (= (= p 0.0) (or (= a 0.0) (= b 0.0))) "
                    "(ite (= (< a 0.0) (< b 0.0)) (>= p 0.0) (<= p 0.0))))",
                    a, b, p);
    for (size_t i = 0; i < sizeof scales / sizeof *scales; i++)
        HST_ASSERT_TEXT(encoder,
                        "(let ((a %s) (b %s) (p %s) (c %s)) (and (=> (<= a c) (<= p (* c b))) "
                        "(=> (<= b c) (<= p (* c a))) (=> (>= a c) (>= p (* c b))) "
                        "(=> (>= b c) (>= p (* c a)))))",
                        sizes[0], sizes[1], sizes[2], spell(encoder, scales[i]));
    return p;
}

static bool is_number(const hst_term *term)
{
    return term->op == HST_TERM_CONSTANT && isfinite(term->value.f);
}

static hst_encoded arithmetic(hst_encoder *encoder, hst_term *term)
{
    const char *a = hst_encode(encoder, term->operands[0])->text;
    const char *b = hst_encode(encoder, term->operands[1])->text;
    const char *first = is_finite(encoder, term->operands[0]);
    const char *premise =
        HST_TEXT(encoder, "(and %s %s)", first, is_finite(encoder, term->operands[1]));
    bool is_scaled = is_number(term->operands[1]) && term->operands[1]->value.f != 0;
    const char *exact = NULL;
    if (term->op == HST_TERM_ADD || term->op == HST_TERM_SUBTRACT) {
        exact = HST_TEXT(encoder, "(%s %s %s)", term->op == HST_TERM_ADD ? "+" : "-", a, b);
    } else if (term->op == HST_TERM_MULTIPLY) {
        is_scaled = is_scaled || is_number(term->operands[0]);
        exact = is_scaled ? HST_TEXT(encoder, "(* %s %s)", a, b) : product(encoder, a, b);
    } else if (is_scaled) {
        exact = HST_TEXT(encoder, "(/ %s %s)", a, b);
    } else {
        premise = HST_TEXT(encoder, "(and %s (not (= %s 0.0)))", premise, b);
        exact = hst_encoder_declare(encoder, "Real");
        const char *back = product(encoder, exact, b);
        HST_ASSERT_TEXT(encoder, "(or (= %s 0.0) (= %s %s))", b, a, back);
    }
    return rounded(encoder, term, premise, exact);
}

/* An integer that is the real `a`, rounded. Ties may go either way. */
static hst_polynomial rounded_integer(hst_encoder *encoder, const char *a, hst_ir_builtin how)
{
    static const char down[] = "(and (<= k a) (< a (+ k 1.0)))";
    static const char up[] = "(and (>= k a) (> a (- k 1.0)))";
    const char *rule = how == HST_IR_FLOOR   ? down
                       : how == HST_IR_CEIL  ? up
                       : how == HST_IR_TRUNC ? HST_TEXT(encoder, "(ite (< a 0.0) %s %s)", up, down)
                                             : "(<= (- k 0.5) a (+ k 0.5))";
    hst_polynomial result = hst_encoder_integer(encoder);
    HST_ASSERT_TEXT(encoder, "(let ((a %s) (k (to_real %s))) %s)", a,
                    hst_encoder_spell(encoder, result), rule);
    return result;
}

static hst_encoded encode_round(hst_encoder *encoder, hst_term *term)
{
    const hst_encoded *a = hst_encode(encoder, term->operands[0]);
    const char *k = hst_encoder_spell(
        encoder, rounded_integer(encoder, a->text, (hst_ir_builtin)term->value.u));
    const char *text = HST_TEXT(encoder, "(ite %s (to_real %s) %s)",
                                is_finite(encoder, term->operands[0]), k, a->text);
    return (hst_encoded){.text = define(encoder, "Real", text), .is_nan = a->is_nan};
}

static hst_encoded convert(hst_encoder *encoder, hst_term *term)
{
    const hst_encoded *a = hst_encode(encoder, term->operands[0]);
    if (!hst_ir_is_float(term->dtype))
        return (hst_encoded){.polynomial = rounded_integer(encoder, a->text, HST_IR_TRUNC)};
    if (term->operands[0]->dtype == HST_F32)
        return *a;
    if (term->operands[0]->dtype == HST_F64) {
        hst_encoded result =
            rounded(encoder, term, HST_TEXT(encoder, "(not %s)", a->is_nan), a->text);
        HST_ASSERT_TEXT(encoder, "(= %s %s)", result.is_nan, a->is_nan);
        return result;
    }
    const char *exact =
        HST_TEXT(encoder, "(to_real %s)", hst_encoder_spell(encoder, a->polynomial));
    hst_encoded result = rounded(encoder, term, "true", exact);
    HST_ASSERT_TEXT(encoder,
                    "(let ((e %s) (r %s) (m %s)) (ite (< m e) (<= m r) "
                    "(ite (< e (- m)) (<= r (- m)) (= r e))))",
                    exact, result.text, spell(encoder, term->dtype == HST_F32 ? 0x1p24 : 0x1p53));
    return result;
}

static hst_encoded choose(hst_encoder *encoder, hst_term *term)
{
    const char *condition = hst_encode(encoder, term->operands[0])->text;
    const hst_encoded *a = hst_encode(encoder, term->operands[1]);
    const hst_encoded *b = hst_encode(encoder, term->operands[2]);
    hst_encoded result = any_float(encoder);
    HST_ASSERT_TEXT(encoder, "(= %s (ite %s %s %s))", result.text, condition, a->text, b->text);
    HST_ASSERT_TEXT(encoder, "(= %s (ite %s %s %s))", result.is_nan, condition, a->is_nan,
                    b->is_nan);
    return result;
}

static const char *compare(hst_encoder *encoder, hst_term *term, const char *relation)
{
    const hst_encoded *a = hst_encode(encoder, term->operands[0]);
    const hst_encoded *b = hst_encode(encoder, term->operands[1]);
    for (int i = 0; i < 2 && encoder->breakpoints.count < MAX_BREAKPOINTS; i++)
        if (term->operands[i]->op != HST_TERM_CONSTANT &&
            term->operands[!i]->op == HST_TERM_CONVERT)
            HST_PUSH(encoder->region, encoder->breakpoints, term->operands[i]);
    return HST_TEXT(encoder, "(and (not %s) (not %s) (%s %s %s))", a->is_nan, b->is_nan, relation,
                    a->text, b->text);
}

hst_encoded hst_encode_real(hst_encoder *encoder, hst_term *term)
{
    encoder->is_approximate = true;
    switch (term->op) {
    case HST_TERM_CONSTANT:
        return constant(encoder, term);
    case HST_TERM_VARIABLE:
    case HST_TERM_READ:
        return any_float(encoder);
    case HST_TERM_SELECT:
        return choose(encoder, term);
    case HST_TERM_EQUAL:
        return (hst_encoded){.text = compare(encoder, term, "=")};
    case HST_TERM_LESS:
        return (hst_encoded){.text = compare(encoder, term, "<")};
    case HST_TERM_LESS_EQUAL:
        return (hst_encoded){.text = compare(encoder, term, "<=")};
    case HST_TERM_IS_NAN:
        return (hst_encoded){.text = hst_encode(encoder, term->operands[0])->is_nan};
    case HST_TERM_IS_FINITE:
        return (hst_encoded){.text = is_finite(encoder, term->operands[0])};
    case HST_TERM_CONVERT:
        return convert(encoder, term);
    case HST_TERM_ROUND:
        return encode_round(encoder, term);
    case HST_TERM_NEGATE:
    case HST_TERM_ABS: {
        const hst_encoded *a = hst_encode(encoder, term->operands[0]);
        const char *text = term->op == HST_TERM_ABS ? size_of(encoder, a->text)
                                                    : HST_TEXT(encoder, "(- %s)", a->text);
        return (hst_encoded){.text = define(encoder, "Real", text), .is_nan = a->is_nan};
    }
    default:
        /* The end of a long computation is left arbitrary: its roundings would swamp the solver. */
        return term->depth > MAX_DEPTH ? any_float(encoder) : arithmetic(encoder, term);
    }
}

static void add_breakpoint(hst_encoder *encoder, hst_script *facts, const char *c)
{
    hst_script_add(encoder->region, facts, " (=> (<= e %s) (<= r %s)) (=> (>= e %s) (>= r %s))", c,
                   c, c, c);
}

static void add_rounding(hst_encoder *encoder, const hst_rounding *rounding)
{
    const hst_term *term = rounding->term;
    bool is_single = term->dtype == HST_F32;
    hst_script facts = {0};
    add_breakpoint(encoder, &facts, "0.0");
    for (int i = 0; i < 2 && term->op != HST_TERM_CONVERT; i++)
        add_breakpoint(encoder, &facts, hst_encode(encoder, term->operands[i])->text);
    for (size_t i = 0; i < encoder->breakpoints.count; i++) {
        hst_term *breakpoint = encoder->breakpoints.items[i];
        if (!is_single || breakpoint->dtype == HST_F32)
            add_breakpoint(encoder, &facts, hst_encode(encoder, breakpoint)->text);
    }
    /* The least normal float bounds the error of a double's underflow too, and is shorter. */
    const char *unit = spell(encoder, is_single ? 0x1p-24 : 0x1p-53);
    const char *error = HST_TEXT(encoder, "(+ (* %s %s) %s)", unit,
                                 size_of(encoder, rounding->exact), spell(encoder, FLT_MIN));
    const hst_encoded *result = term->note;
    HST_ASSERT_TEXT(encoder,
                    "(=> %s (let ((e %s) (r %s) (d %s) (m %s)) (and (not %s) "
                    "(=> (<= (- m) e m) (and (<= (- m) r m) (<= (- e d) r (+ e d))))%s)))",
                    rounding->premise, rounding->exact, result->text, error,
                    limit(encoder, term->dtype), result->is_nan, facts.items);
}

void hst_encoder_add_rounding_lemmas(hst_encoder *encoder)
{
    for (size_t i = 0; i < encoder->roundings.count; i++)
        add_rounding(encoder, &encoder->roundings.items[i]);
}
