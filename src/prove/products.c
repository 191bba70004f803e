/* Linearising. Each product of variables gets a name of its own, and for each factor f and any two
 * things a and b that it multiplies, among them 0, the solver is told that for f >= 0
 *
 *     a - b >= k  gives  (a - b) f >= k f,        for k from -1 to a few.
 *
 * These hold for all integers, so a linear proof stands. A linear model may be false. */
#include "prove/encoder.h"

enum { MAX_COFACTORS = 24, MAX_FACTORS = 200 };

const char *hst_encoder_number(hst_encoder *encoder, hst_wide value)
{
    char digits[48] = {0};
    char *first = digits + sizeof digits - 1;
    for (hst_wide rest = value < 0 ? -value : value; rest || !*first; rest /= 10)
        *--first = (char)('0' + rest % 10);
    return HST_TEXT(encoder, value < 0 ? "(- %s)" : "%s", first);
}

static const char *spell_monomial(hst_encoder *encoder, const hst_monomial *monomial)
{
    int degree = hst_monomial_degree(monomial);
    hst_script name = {0};
    for (int i = 0; i < degree; i++)
        hst_script_add(encoder->region, &name, "x%d", monomial->variables[i]);
    if (degree == 1)
        return name.items;
    for (size_t i = 0; i < encoder->products.count; i++)
        if (hst_monomial_compare(&encoder->products.items[i], monomial) == 0)
            return name.items;
    encoder->has_products = true;
    HST_PUSH(encoder->region, encoder->products, *monomial);
    hst_script_add(encoder->region, &encoder->declarations, "(declare-const %s Int)\n", name.items);
    if (encoder->is_nonlinear) {
        hst_script factors = {0};
        for (int i = 0; i < degree; i++)
            hst_script_add(encoder->region, &factors, " x%d", monomial->variables[i]);
        HST_ASSERT_TEXT(encoder, "(= %s (*%s))", name.items, factors.items);
    }
    return name.items;
}

static const char *spell_summand(hst_encoder *encoder, const hst_summand *summand)
{
    if (hst_monomial_degree(&summand->monomial) == 0)
        return hst_encoder_number(encoder, summand->coefficient);
    const char *name = spell_monomial(encoder, &summand->monomial);
    if (summand->coefficient == 1)
        return name;
    if (summand->coefficient == -1)
        return HST_TEXT(encoder, "(- %s)", name);
    return HST_TEXT(encoder, "(* %s %s)", hst_encoder_number(encoder, summand->coefficient), name);
}

const char *hst_encoder_spell(hst_encoder *encoder, hst_polynomial a)
{
    if (a.count <= 1)
        return a.count ? spell_summand(encoder, a.summands) : "0";
    hst_script sum = {0};
    for (int i = a.count - 1; i >= 0; i--)
        hst_script_add(encoder->region, &sum, " %s", spell_summand(encoder, &a.summands[i]));
    return HST_TEXT(encoder, "(+%s)", sum.items);
}

void hst_encoder_note_product(hst_encoder *encoder, hst_polynomial factor, hst_polynomial cofactor)
{
    if (hst_polynomial_is_constant(factor))
        return;
    size_t at = 0;
    while (at < encoder->factors.count &&
           !hst_polynomial_equal(encoder->factors.items[at].factor, factor))
        at++;
    if (at == MAX_FACTORS)
        return;
    if (at == encoder->factors.count) {
        hst_factor first = {.factor = factor};
        HST_PUSH(encoder->region, first.cofactors, (hst_polynomial){0});
        HST_PUSH(encoder->region, encoder->factors, first);
    }
    hst_factor *group = &encoder->factors.items[at];
    for (size_t i = 0; i < group->cofactors.count; i++)
        if (hst_polynomial_equal(group->cofactors.items[i], cofactor))
            return;
    if (group->cofactors.count < MAX_COFACTORS)
        HST_PUSH(encoder->region, group->cofactors, cofactor);
}

/* However the source grouped a product, it is also every other way of splitting it in two. */
static void note_splits(hst_encoder *encoder, hst_monomial product)
{
    int degree = hst_monomial_degree(&product);
    for (int choice = 1; choice < (1 << degree) - 1; choice++) {
        hst_monomial parts[2] = {{{0}}, {{0}}};
        int counts[2] = {0, 0};
        for (int i = 0; i < degree; i++) {
            int side = choice >> i & 1;
            parts[side].variables[counts[side]++] = product.variables[i];
        }
        spell_monomial(encoder, &parts[0]);
        hst_encoder_note_product(encoder, hst_polynomial_single(encoder->region, 1, parts[0]),
                                 hst_polynomial_single(encoder->region, 1, parts[1]));
    }
    if (degree == 2 && product.variables[0] == product.variables[1])
        HST_ASSERT_TEXT(encoder, "(>= %s 0)", spell_monomial(encoder, &product));
}

static void add_lemma(hst_encoder *encoder, hst_polynomial factor, hst_polynomial gap)
{
    hst_polynomial product;
    if (hst_polynomial_is_constant(gap) ||
        !hst_polynomial_multiply(encoder->region, gap, factor, &product))
        return;
    const char *d = hst_encoder_spell(encoder, gap);
    const char *f = hst_encoder_spell(encoder, factor);
    const char *p = hst_encoder_spell(encoder, product);
    hst_script steps = {0};
    for (int k = -encoder->farthest; k <= encoder->farthest; k++) {
        const char *rows = hst_encoder_number(encoder, k);
        const char *multiple = k == 0 ? "0" : k == 1 ? "f" : HST_TEXT(encoder, "(* %s f)", rows);
        if (k >= -1)
            hst_script_add(encoder->region, &steps, " (or (< d %s) (>= p %s))", rows, multiple);
        if (k <= 1)
            hst_script_add(encoder->region, &steps, " (or (> d %s) (<= p %s))", rows, multiple);
    }
    HST_ASSERT_TEXT(encoder, "(let ((d %s) (f %s) (p %s)) (or (< f 0) (and%s)))", d, f, p,
                    steps.items);
}

void hst_encoder_add_product_lemmas(hst_encoder *encoder)
{
    for (size_t i = 0; i < encoder->products.count; i++)
        note_splits(encoder, encoder->products.items[i]);
    for (size_t at = 0; at < encoder->factors.count; at++) {
        const hst_factor *group = &encoder->factors.items[at];
        const hst_polynomial *cofactors = group->cofactors.items;
        for (size_t i = 1; i < group->cofactors.count; i++) {
            for (size_t j = 0; j < i; j++) {
                hst_polynomial gap;
                if (hst_polynomial_add(encoder->region, cofactors[i], -1, cofactors[j], &gap))
                    add_lemma(encoder, group->factor, gap);
            }
        }
    }
}
