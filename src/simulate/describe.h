/* What a model's file is compiled behind on the host, where it gives its row of the table.
 * portable/step.h is the other side. CONTRIBUTING.md is the guide. */
#ifndef HST_SIMULATE_DESCRIBE_H
#define HST_SIMULATE_DESCRIBE_H

#include "base/error.h"
#include "base/size.h"
#include "base/text.h"
#include "numeric/cpu/variant.h"
#include "simulate/model.h"
#include "simulate/stepped/portable/launch.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define DESCRIBING 1

/* Ranges. Their ends keep a product of three parameters finite in f32. */
#define LARGEST 1e12
#define SMALLEST 1e-12
#define BETWEEN(least, most) .lower = (least), .upper = (most)
#define INSIDE(least, most) BETWEEN(least, most), .lower_open = true, .upper_open = true
#define ANY BETWEEN(-LARGEST, LARGEST)
#define POSITIVE BETWEEN(SMALLEST, LARGEST)
#define NOT_NEGATIVE BETWEEN(0, LARGEST)
#define CORRELATION BETWEEN(-1, 1)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and initialisers */

/* Forms of parameter, with the default and the range. A FIXED one cannot vary from path to path.
 * The build defines DIFFERENTIABLE for each model. */
#define FIXED_NUMBER(standard, ...) \
    .differentiable = DIFFERENTIABLE, .default_value = (standard), __VA_ARGS__
#define NUMBER(standard, ...) .per_path = true, FIXED_NUMBER(standard, __VA_ARGS__)
#define INTEGER(standard, ...) .kind = HST_PARAMETER_WHOLE, .default_value = (standard), __VA_ARGS__
#define CURVE(standard, ...) .kind = HST_PARAMETER_CURVE, NUMBER(standard, __VA_ARGS__)
#define FIXED_LIST(text, ...)                                                             \
    .kind = HST_PARAMETER_LIST, .differentiable = DIFFERENTIABLE, .default_text = (text), \
    __VA_ARGS__
#define LIST(text, ...) .per_path = true, FIXED_LIST(text, __VA_ARGS__)
#define CHOICE(first, ...)                                                                  \
    .kind = HST_PARAMETER_CHOICE, .default_text = (first), .choices = (const char *const[]) \
    {                                                                                       \
        first, __VA_ARGS__, NULL                                                            \
    }

#define PARAMETER_MEMBER(member, form, text) double member;
#define PARAMETER_INFO(member, form, text) \
    &(const hst_parameter_info){.name = #member, .summary = (text), form},
#define MODEL_PARAMETERS(model, list)                                                \
    static const hst_parameter_info *const model##_infos[] = {list(PARAMETER_INFO)}; \
    typedef struct model##_parameters {                                              \
        list(PARAMETER_MEMBER)                                                       \
    } model##_parameters;                                                            \
    _Static_assert(sizeof(model##_parameters) <= HST_MAX_PARAMETERS * sizeof(double), "too many")

#define NAME_COUNT(...) (sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *))
#define COMPONENTS(...)                                                                       \
    .info.component_count = NAME_COUNT(__VA_ARGS__), .info.components = (const char *const[]) \
    {                                                                                         \
        __VA_ARGS__                                                                           \
    }
/* The embedded noises, then as many of the normals as drive the model. */
#define NOISES(...)                                                                   \
    .info.noise_count = NAME_COUNT(__VA_ARGS__), .info.noises = (const char *const[]) \
    {                                                                                 \
        __VA_ARGS__                                                                   \
    }
/* The normals after those, which are given out only by name. */
#define EXTRA_NOISES(...)                                                                         \
    .info.extra_noise_count = NAME_COUNT(__VA_ARGS__), .info.extra_noises = (const char *const[]) \
    {                                                                                             \
        __VA_ARGS__                                                                               \
    }
/* Asks for `noises` independent fGns, whose exponent is the parameter `hurst`. */
#define FRACTIONAL(noises) .needs.embedded.count = (noises), .needs.embedded.exponent = "hurst"
/* For a model with a MODEL_SCAN. */
#define AFFINE(levels, members) .needs.affine = {true, (levels), (members)}

/* The build defines FAMILY, FAMILY_SOURCE, and for each model the variants of its steps. A model
 * whose seeded paths have been corrected uses DESCRIBE_REVISION, with a number from 2. */
#define DESCRIBE(model, ...) DESCRIBE_REVISION(model, 1, __VA_ARGS__)
#define DESCRIBE_REVISION(model, number, ...)                                     \
    HST_DECLARE_VARIANTS(hst_model_steps, hst_steps_##model);                     \
    const hst_model hst_model_##model = {                                         \
        .info.name = #model,                                                      \
        .info.revision = (number),                                                \
        .info.family = FAMILY,                                                    \
        .info.parameter_count = sizeof(model##_parameters) / sizeof(double),      \
        .info.parameters = model##_infos,                                         \
        .cpu_steps = (hst_model_steps *const[]){HST_VARIANTS(hst_steps_##model)}, \
        .scans_on_cpu = SCANS_ON_CPU,                                             \
        .gpu_source = FAMILY_SOURCE,                                              \
        __VA_ARGS__}

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
