/* Holding the compiler and the device to what Stage C's meaning and its proofs assume of them. */
#include "base/error.h"
#include "base/size.h"
#include "device/backend.h"
#include "lang/emit/tables.h"
#include "lang/parse.h"
#include "stage/program.h"

#include <string.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* `value` is the argument after the option, which NVRTC may take as its value. */
static bool voids_proofs(const char *option, const char *value)
{
    static const char *const parts[] = {
        "fast-math",
        "fast_math",
        "Ofast",
        "finite-math",
        "unsafe-math",
        "associative-math",
        "reciprocal-math",
        "no-signed-zeros",
        "fp-contract=fa",
        "fp-contract=on",
        "fmad=true",
        "ftz=true",
        "prec-div=false",
        "prec-sqrt=false",
        "relaxed-math",
        "mad-enable",
        "denorms-are-zero",
        "single-precision-constant",
        "fp-model=a",
        "fp-model=f",
        "fp-model=p",
        "no-honor-",
        "approx-func",
        "denormal-fp-math=p",
        "fp-eval-method",
        "mdaz-ftz",
        "fpmath=387",
        "+387",
        ",387",
        "fpmath=both",
        "ffinite-loops",
    };
    if (starts_with(option, "-fno-fast") || starts_with(option, "-D") || starts_with(option, "-I"))
        return false;
    char joined[256];
    hst_format(joined, sizeof joined, "%s=%s", option, value[0] == '-' ? "" : value);
    for (size_t i = 0; i < HST_COUNT(parts); i++)
        if (strstr(joined, parts[i]))
            return true;
    return option[0] == '@'; /* a file of more options */
}

static hst_status check_options(const char *given, hst_error *error)
{
    hst_argv split = {0};
    hst_status status = hst_argv_split(&split, given, error);
    for (size_t i = 0; status == HST_OK && i < split.count; i++)
        if (voids_proofs(split.items[i], i + 1 < split.count ? split.items[i + 1] : ""))
            status = HST_FAIL(error, HST_INVALID,
                              "the option %s changes what arithmetic means, which would void the "
                              "checks and proofs; it is allowed only with the checks switched off",
                              split.items[i]);
    hst_argv_free(&split);
    return status;
}

hst_status hst_compiler_options(const hst_program *program, hst_device_kind kind, const char *given,
                                hst_bytes *all, hst_error *error)
{
    /* Some C compilers have fast math by default. Without the start files, unloading the code takes
     * none of the C library's locks. gcc vectorises a large loop only if it may first take out the
     * tests that do not change. */
    static const char for_cpu[] =
        "-fno-fast-math -fno-math-errno -ffp-contract=off "
        "-fno-trapping-math -nostartfiles --param=max-unswitch-insns=1000";
    static const char *const own[] = {
        [HST_DEVICE_CPU] = for_cpu,
        [HST_DEVICE_CUDA] = "--fmad=false",
        [HST_DEVICE_OPENCL] = "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt",
    };
    const bool is_strict = program->checks != HST_CHECKS_NONE;
    if (is_strict)
        HST_TRY(check_options(given, error));
    /* NVRTC refuses to be told twice. */
    bool has_choice = given && kind == HST_DEVICE_CUDA && strstr(given, "fmad");
    if (!hst_bytes_print(all, "%s%s %s", has_choice ? "" : own[kind],
                         is_strict && kind == HST_DEVICE_CPU ? " -DHST_NEEDS_IEEE" : "",
                         given ? given : ""))
        return HST_FAIL_MEMORY(error, "the compiler's options");
    return HST_OK;
}

static hst_status refuse_at(hst_ir_position use, const hst_device *device, const char *lack,
                            hst_error *error)
{
    char message[256];
    char text[HST_MESSAGE_SIZE];
    hst_format(message, sizeof message, "%s %s", device->name, lack);
    hst_ir_position_describe(use, "error", message, text, sizeof text);
    return HST_FAIL(error, HST_UNSUPPORTED, "%s", text);
}

hst_status hst_stage_check_device(const hst_stage *stage, const hst_device *device,
                                  hst_error *error)
{
    const hst_program *program = stage->program;
    const bool has_proofs = program->checks != HST_CHECKS_NONE && program->ir->check_count > 0;
    for (int nest = 0; nest < stage->function->nest_count; nest++) {
        const hst_traits *traits =
            &program->analysis.stages[stage->function->id].nests[nest].traits;
        if (traits->double_use && !device->limits.has_f64)
            return refuse_at(*traits->double_use, device,
                             "has no double, which this needs; write float, 1.0f and sqrtf instead",
                             error);
        if (traits->float_use && device->limits.lacks_ieee_f32 && has_proofs)
            return refuse_at(*traits->float_use, device,
                             "does not have IEEE's float, with subnormals, which checks and proofs "
                             "assume; use double, or switch the checks off",
                             error);
    }
    return HST_OK;
}

hst_status hst_model_check_tables(const hst_stage *model, const hst_device *device,
                                  hst_error *error)
{
    const hst_ir_program *ir = model->program->ir;
    const int64_t bytes = hst_table_offset(ir, ir->table_count);
    if (device->limits.kind != HST_DEVICE_OPENCL || bytes <= device->limits.max_constant_bytes)
        return HST_OK;
    char lack[160];
    hst_format(lack, sizeof lack,
               "holds %lld bytes of a model's tables, and these have %lld; use CUDA or the CPU",
               (long long)device->limits.max_constant_bytes, (long long)bytes);
    return refuse_at(ir->tables[0]->position, device, lack, error);
}
