#include "lang/builtin.h"

#include <hurstle/stage.h>

/* lgamma itself writes a global. */
static double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

/* libm's fmin and fmax give NaN for a signalling NaN. Emitted code and proofs ignore any NaN. */
static double minimum(double a, double b)
{
    return isnan(a) ? b : isnan(b) ? a : fmin(a, b);
}

static double maximum(double a, double b)
{
    return isnan(a) ? b : isnan(b) ? a : fmax(a, b);
}

static float minimum_float(float a, float b)
{
    return (float)minimum(a, b);
}

static float maximum_float(float a, float b)
{
    return (float)maximum(a, b);
}

static float log_gamma_float(float x)
{
    int sign;
    return lgammaf_r(x, &sign);
}

static const struct {
    const char *name;
    int arity;
    double (*one)(double);
    float (*one_float)(float);
    double (*two)(double, double);
    float (*two_float)(float, float);
} builtins[HST_IR_BUILTIN_COUNT] = {
    [HST_IR_FABS] = {"fabs", 1, .one = fabs, .one_float = fabsf},
    [HST_IR_SQRT] = {"sqrt", 1, .one = sqrt, .one_float = sqrtf},
    [HST_IR_CBRT] = {"cbrt", 1, .one = cbrt, .one_float = cbrtf},
    [HST_IR_FLOOR] = {"floor", 1, .one = floor, .one_float = floorf},
    [HST_IR_CEIL] = {"ceil", 1, .one = ceil, .one_float = ceilf},
    [HST_IR_TRUNC] = {"trunc", 1, .one = trunc, .one_float = truncf},
    [HST_IR_ROUND] = {"round", 1, .one = round, .one_float = roundf},
    [HST_IR_RINT] = {"rint", 1, .one = rint, .one_float = rintf},
    [HST_IR_EXP] = {"exp", 1, .one = exp, .one_float = expf},
    [HST_IR_EXP2] = {"exp2", 1, .one = exp2, .one_float = exp2f},
    [HST_IR_EXPM1] = {"expm1", 1, .one = expm1, .one_float = expm1f},
    [HST_IR_LOG] = {"log", 1, .one = log, .one_float = logf},
    [HST_IR_LOG2] = {"log2", 1, .one = log2, .one_float = log2f},
    [HST_IR_LOG10] = {"log10", 1, .one = log10, .one_float = log10f},
    [HST_IR_LOG1P] = {"log1p", 1, .one = log1p, .one_float = log1pf},
    [HST_IR_LOGB] = {"logb", 1, .one = logb, .one_float = logbf},
    [HST_IR_SIN] = {"sin", 1, .one = sin, .one_float = sinf},
    [HST_IR_COS] = {"cos", 1, .one = cos, .one_float = cosf},
    [HST_IR_TAN] = {"tan", 1, .one = tan, .one_float = tanf},
    [HST_IR_ASIN] = {"asin", 1, .one = asin, .one_float = asinf},
    [HST_IR_ACOS] = {"acos", 1, .one = acos, .one_float = acosf},
    [HST_IR_ATAN] = {"atan", 1, .one = atan, .one_float = atanf},
    [HST_IR_SINH] = {"sinh", 1, .one = sinh, .one_float = sinhf},
    [HST_IR_COSH] = {"cosh", 1, .one = cosh, .one_float = coshf},
    [HST_IR_TANH] = {"tanh", 1, .one = tanh, .one_float = tanhf},
    [HST_IR_ASINH] = {"asinh", 1, .one = asinh, .one_float = asinhf},
    [HST_IR_ACOSH] = {"acosh", 1, .one = acosh, .one_float = acoshf},
    [HST_IR_ATANH] = {"atanh", 1, .one = atanh, .one_float = atanhf},
    [HST_IR_ERF] = {"erf", 1, .one = erf, .one_float = erff},
    [HST_IR_ERFC] = {"erfc", 1, .one = erfc, .one_float = erfcf},
    [HST_IR_TGAMMA] = {"tgamma", 1, .one = tgamma, .one_float = tgammaf},
    [HST_IR_LGAMMA] = {"lgamma", 1, .one = log_gamma, .one_float = log_gamma_float},
    [HST_IR_FMIN] = {"fmin", 2, .two = minimum, .two_float = minimum_float},
    [HST_IR_FMAX] = {"fmax", 2, .two = maximum, .two_float = maximum_float},
    [HST_IR_FDIM] = {"fdim", 2, .two = fdim, .two_float = fdimf},
    [HST_IR_FMOD] = {"fmod", 2, .two = fmod, .two_float = fmodf},
    [HST_IR_IEEE_REMAINDER] = {"remainder", 2, .two = remainder, .two_float = remainderf},
    [HST_IR_COPYSIGN] = {"copysign", 2, .two = copysign, .two_float = copysignf},
    [HST_IR_NEXTAFTER] = {"nextafter", 2, .two = nextafter, .two_float = nextafterf},
    [HST_IR_POW] = {"pow", 2, .two = pow, .two_float = powf},
    [HST_IR_HYPOT] = {"hypot", 2, .two = hypot, .two_float = hypotf},
    [HST_IR_ATAN2] = {"atan2", 2, .two = atan2, .two_float = atan2f},
    [HST_IR_LDEXP] = {.name = "ldexp", .arity = 2},
    [HST_IR_FMA] = {.name = "fma", .arity = 3},
    [HST_IR_ISNAN] = {.name = "isnan", .arity = 1},
    [HST_IR_ISINF] = {.name = "isinf", .arity = 1},
    [HST_IR_ISFINITE] = {.name = "isfinite", .arity = 1},
    [HST_IR_ISNORMAL] = {.name = "isnormal", .arity = 1},
    [HST_IR_SIGNBIT] = {.name = "signbit", .arity = 1},
    [HST_IR_UNIFORM] = {.name = "hst_uniform", .arity = 3},
    [HST_IR_NORMAL] = {.name = "hst_normal", .arity = 3},
};

const char *hst_ir_builtin_name(hst_ir_builtin builtin)
{
    return builtins[builtin].name;
}

int hst_ir_builtin_arity(hst_ir_builtin builtin)
{
    return builtins[builtin].arity;
}

static double apply_double(hst_ir_builtin builtin, const hst_ir_value *x)
{
    switch (builtin) {
    case HST_IR_LDEXP:
        return ldexp(x[0].f, (int)x[1].i);
    case HST_IR_FMA:
        return fma(x[0].f, x[1].f, x[2].f);
    case HST_IR_UNIFORM:
        return hst_uniform(x[0].u, (uint32_t)x[1].u, x[2].u);
    case HST_IR_NORMAL:
        return hst_normal(x[0].u, (uint32_t)x[1].u, x[2].u);
    default:
        if (builtins[builtin].one)
            return builtins[builtin].one(x[0].f);
        return builtins[builtin].two(x[0].f, x[1].f);
    }
}

static float apply_float(hst_ir_builtin builtin, const hst_ir_value *x)
{
    switch (builtin) {
    case HST_IR_LDEXP:
        return ldexpf((float)x[0].f, (int)x[1].i);
    case HST_IR_FMA:
        return fmaf((float)x[0].f, (float)x[1].f, (float)x[2].f);
    case HST_IR_UNIFORM:
        return hst_uniformf(x[0].u, (uint32_t)x[1].u, x[2].u);
    case HST_IR_NORMAL:
        return hst_normalf(x[0].u, (uint32_t)x[1].u, x[2].u);
    default:
        if (builtins[builtin].one_float)
            return builtins[builtin].one_float((float)x[0].f);
        return builtins[builtin].two_float((float)x[0].f, (float)x[1].f);
    }
}

hst_ir_value hst_ir_builtin_apply(hst_ir_builtin builtin, hst_dtype dtype,
                                  const hst_ir_value *operands)
{
    const double x = operands[0].f;
    switch (builtin) {
    case HST_IR_ISNAN:
        return (hst_ir_value){.u = isnan(x) != 0};
    case HST_IR_ISINF:
        return (hst_ir_value){.u = isinf(x) != 0};
    case HST_IR_ISFINITE:
        return (hst_ir_value){.u = isfinite(x) != 0};
    case HST_IR_ISNORMAL:
        return (hst_ir_value){.u = dtype == HST_F32 ? isnormal((float)x) != 0 : isnormal(x) != 0};
    case HST_IR_SIGNBIT:
        return (hst_ir_value){.u = signbit(x) != 0};
    default:
        if (dtype == HST_F32)
            return (hst_ir_value){.f = apply_float(builtin, operands)};
        return (hst_ir_value){.f = apply_double(builtin, operands)};
    }
}
