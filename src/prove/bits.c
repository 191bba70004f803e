/* C's scalars as bit-vectors and IEEE floats. This is exact, and slow for products. */
#include "prove/query.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct encoder {
    hst_region *region;
    hst_terms *terms;
    hst_script text;
    int names;
} encoder;

/* `bits` is a float variable's, from which a model is read. */
typedef struct encoded {
    const char *name;
    const char *bits;
} encoded;

#define TEXT(state, ...) hst_region_print((state)->region, __VA_ARGS__)

static const encoded *encode(encoder *state, hst_term *term);

static const char *format_of(hst_dtype dtype)
{
    return dtype == HST_F32 ? "8 24" : "11 53";
}

static const char *vector_sort(encoder *state, hst_dtype dtype)
{
    return TEXT(state, "(_ BitVec %d)", hst_ir_bits(dtype));
}

static const char *declare(encoder *state, const char *sort)
{
    const char *name = TEXT(state, "x%d", ++state->names);
    hst_script_add(state->region, &state->text, "(declare-const %s %s)\n", name, sort);
    return name;
}

static const char *vector(encoder *state, hst_dtype dtype, hst_wide value)
{
    int bits = hst_ir_bits(dtype);
    return TEXT(state, "#x%0*" PRIx64, bits / 4, (uint64_t)value & UINT64_MAX >> (64 - bits));
}

static const char *as_float(encoder *state, hst_dtype dtype, const char *bits)
{
    return TEXT(state, "((_ to_fp %s) %s)", format_of(dtype), bits);
}

static const char *constant(encoder *state, const hst_term *term)
{
    if (term->dtype == HST_BOOL)
        return hst_term_is(term, true) ? "true" : "false";
    if (!hst_ir_is_float(term->dtype))
        return vector(state, term->dtype, term->least);
    uint64_t bits = term->value.u;
    if (term->dtype == HST_F32) {
        float single = (float)term->value.f;
        uint32_t word;
        memcpy(&word, &single, sizeof word);
        bits = word;
    }
    if (isnan(term->value.f))
        return TEXT(state, "(_ NaN %s)", format_of(term->dtype));
    return as_float(state, term->dtype, vector(state, term->dtype, bits));
}

static encoded variable(encoder *state, const hst_term *term)
{
    hst_dtype dtype = term->dtype;
    if (dtype == HST_BOOL)
        return (encoded){.name = declare(state, "Bool")};
    const char *name = declare(state, vector_sort(state, dtype));
    if (hst_ir_is_float(dtype))
        return (encoded){as_float(state, dtype, name), name};
    const char *order = hst_ir_is_signed(dtype) ? "bvsle" : "bvule";
    const char *least = vector(state, dtype, term->least);
    if (term->least > hst_ir_least(dtype) || term->greatest < hst_ir_greatest(dtype))
        hst_script_add(state->region, &state->text, "(assert (and (%s %s %s) (%s %s %s)))\n", order,
                       least, name, order, name, vector(state, dtype, term->greatest));
    return (encoded){.name = name};
}

static const char *convert(encoder *state, hst_dtype from, hst_dtype to, const char *a)
{
    int more = hst_ir_bits(to) - hst_ir_bits(from);
    if (hst_ir_is_float(to)) {
        bool is_unsigned = !hst_ir_is_float(from) && !hst_ir_is_signed(from);
        if (hst_ir_bits(from) < 32)
            return convert(state, HST_I32, to, convert(state, from, HST_I32, a));
        return TEXT(state, "((_ to_fp%s %s) RNE %s)", is_unsigned ? "_unsigned" : "", format_of(to),
                    a);
    }
    /* Two bits wider, so that no solver's view of the edges of the range matters. */
    if (hst_ir_is_float(from))
        return TEXT(state, "((_ extract %d 0) ((_ fp.to_sbv %d) RTZ %s))", hst_ir_bits(to) - 1,
                    hst_ir_bits(to) + 2, a);
    if (more <= 0)
        return TEXT(state, "((_ extract %d 0) %s)", hst_ir_bits(to) - 1, a);
    return TEXT(state, "((_ %s_extend %d) %s)", hst_ir_is_signed(from) ? "sign" : "zero", more, a);
}

static const char *function_name(hst_term_op op, hst_dtype operand)
{
    /* For unsigned, signed and float operands. */
    static const char *const names[][3] = {
        [HST_TERM_SELECT] = {"ite"},
        [HST_TERM_NOT] = {"not"},
        [HST_TERM_AND] = {"and"},
        [HST_TERM_OR] = {"or"},
        [HST_TERM_EQUAL] = {"=", "=", "fp.eq"},
        [HST_TERM_LESS] = {"bvult", "bvslt", "fp.lt"},
        [HST_TERM_LESS_EQUAL] = {NULL, NULL, "fp.leq"},
        [HST_TERM_IS_NAN] = {NULL, NULL, "fp.isNaN"},
        [HST_TERM_ADD] = {"bvadd", "bvadd", "fp.add RNE"},
        [HST_TERM_SUBTRACT] = {"bvsub", "bvsub", "fp.sub RNE"},
        [HST_TERM_MULTIPLY] = {"bvmul", "bvmul", "fp.mul RNE"},
        [HST_TERM_DIVIDE] = {"bvudiv", "bvsdiv", "fp.div RNE"},
        [HST_TERM_REMAINDER] = {"bvurem", "bvsrem"},
        [HST_TERM_SHIFT_LEFT] = {"bvshl", "bvshl"},
        [HST_TERM_SHIFT_RIGHT] = {"bvlshr", "bvashr"},
        [HST_TERM_BIT_AND] = {"bvand", "bvand"},
        [HST_TERM_BIT_OR] = {"bvor", "bvor"},
        [HST_TERM_BIT_XOR] = {"bvxor", "bvxor"},
        [HST_TERM_NEGATE] = {NULL, NULL, "fp.neg"},
        [HST_TERM_ABS] = {NULL, NULL, "fp.abs"},
    };
    return names[op][hst_ir_is_float(operand) ? 2 : hst_ir_is_signed(operand)];
}

/* The operation gives the same in a width in which it cannot overflow. */
static const char *fits(encoder *state, const hst_term *operation, const char *result)
{
    bool is_sum = operation->op == HST_TERM_ADD || operation->op == HST_TERM_SUBTRACT;
    const char *widen =
        TEXT(state, "(_ sign_extend %d)", is_sum ? 1 : hst_ir_bits(operation->dtype));
    const char *a = encode(state, operation->operands[0])->name;
    const char *b = encode(state, operation->operands[1])->name;
    return TEXT(state, "(= (%s %s) (%s (%s %s) (%s %s)))", widen, result,
                function_name(operation->op, operation->dtype), widen, a, widen, b);
}

static const char *rounding_mode(hst_ir_builtin how)
{
    return how == HST_IR_FLOOR   ? "RTN"
           : how == HST_IR_CEIL  ? "RTP"
           : how == HST_IR_TRUNC ? "RTZ"
           : how == HST_IR_ROUND ? "RNA"
                                 : "RNE";
}

static const char *operate(encoder *state, const hst_term *term)
{
    const hst_term *first = term->operands[0];
    const char *a = encode(state, term->operands[0])->name;
    switch (term->op) {
    case HST_TERM_NARROW:
        return a;
    case HST_TERM_FITS:
        return fits(state, first, a);
    case HST_TERM_IS_FINITE:
        return TEXT(state, "(not (or (fp.isNaN %s) (fp.isInfinite %s)))", a, a);
    case HST_TERM_CONVERT:
        return convert(state, first->dtype, term->dtype, a);
    case HST_TERM_ROUND:
        return TEXT(state, "(fp.roundToIntegral %s %s)",
                    rounding_mode((hst_ir_builtin)term->value.u), a);
    default:
        for (int i = 1; i < 3 && term->operands[i]; i++)
            a = TEXT(state, "%s %s", a, encode(state, term->operands[i])->name);
        return TEXT(state, "(%s %s)", function_name(term->op, first->dtype), a);
    }
}

static const encoded *encode(encoder *state, hst_term *term)
{
    if (term->pass == state->terms->pass)
        return term->note;
    encoded *result = hst_region_allocate(state->region, 1, sizeof *result);
    if (term->op == HST_TERM_CONSTANT) {
        result->name = constant(state, term);
    } else if (term->op == HST_TERM_VARIABLE || term->op == HST_TERM_READ) {
        *result = variable(state, term);
    } else {
        const char *value = operate(state, term);
        const char *sort = term->dtype == HST_BOOL ? "Bool"
                           : hst_ir_is_float(term->dtype)
                               ? TEXT(state, "(_ FloatingPoint %s)", format_of(term->dtype))
                               : vector_sort(state, term->dtype);
        result->name = declare(state, sort);
        hst_script_add(state->region, &state->text, "(assert (= %s %s))\n", result->name, value);
    }
    term->pass = state->terms->pass;
    term->note = result;
    return result;
}

hst_query hst_query_bits(hst_region *region, hst_terms *terms, const hst_term_list *asserted,
                         const hst_term_list *wanted)
{
    encoder state = {.region = region, .terms = terms};
    terms->pass++;
    hst_script_add(region, &state.text, "%s", "");
    for (size_t i = 0; i < asserted->count; i++) {
        const char *name = encode(&state, asserted->items[i])->name;
        hst_script_add(region, &state.text, "(assert %s)\n", name);
    }
    hst_script expressions = {0};
    for (size_t i = 0; i < wanted->count; i++) {
        const encoded *value = encode(&state, wanted->items[i]);
        hst_script_add(region, &expressions, "%s ", value->bits ? value->bits : value->name);
    }
    return (hst_query){.text = state.text.items, .wanted = expressions.items};
}
