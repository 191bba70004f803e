#include "gradient/slopes.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int place_of(const test_setting *setting, const char *name)
{
    int place = 0;
    while (place < setting->count && strcmp(setting->names[place], name) != 0)
        place++;
    return place;
}

void test_setting_add(test_setting *setting, const char *name, const char *text)
{
    if (place_of(setting, name) < setting->count)
        return;
    hst_format(setting->names[setting->count], sizeof setting->names[0], "%s", name);
    hst_format(setting->texts[setting->count++], sizeof setting->texts[0], "%s", text);
}

test_setting test_setting_of(hst_simulation_options options, const char *parameters)
{
    test_setting setting = {.options = options};
    for (size_t i = 0; i < options.parameter_count; i++)
        test_setting_add(&setting, options.parameters[i].name, options.parameters[i].text);
    char copy[1024];
    hst_format(copy, sizeof copy, "%s", parameters);
    char *rest = NULL;
    for (char *name = strtok_r(copy, " =", &rest); name; name = strtok_r(NULL, " =", &rest))
        test_setting_add(&setting, name, strtok_r(NULL, " =", &rest));
    return setting;
}

int test_setting_complete(test_setting *setting, const hst_model_info *model, const char **names)
{
    int count = 0;
    for (size_t i = 0; i < model->parameter_count; i++) {
        const hst_parameter_info *info = model->parameters[i];
        if (!info->differentiable)
            continue;
        char text[32];
        hst_format(text, sizeof text, "%.17g", info->default_value);
        test_setting_add(setting, info->name, info->default_text ? info->default_text : text);
        names[count++] = info->name;
    }
    return count;
}

static const char *text_of(const test_setting *setting, const char *name)
{
    assert_true(place_of(setting, name) < setting->count);
    return setting->texts[place_of(setting, name)];
}

/* Every number here has a digit after any point, so strtod stops at a range's dots. */
static int read_numbers(const char *text, double *numbers)
{
    int count = 0;
    while (*text) {
        char *end = NULL;
        numbers[count++] = strtod(text, &end);
        text = end + strspn(end, ",:.");
    }
    return count;
}

int test_setting_numbers(const test_setting *setting, const char *name, double *numbers)
{
    int count = read_numbers(text_of(setting, name), numbers);
    return strstr(text_of(setting, name), "..") ? 1 : count;
}

test_setting test_setting_moved(const test_setting *setting, const char *name, int index, double by)
{
    const char *given = text_of(setting, name);
    bool is_range = strstr(given, "..");
    double numbers[TEST_MAX_NUMBERS];
    int count = read_numbers(given, numbers);
    test_setting moved = *setting;
    char *text = moved.texts[place_of(setting, name)];
    text[0] = 0;
    for (int i = 0; i < count; i++) {
        const char *joint = is_range ? ".." : strchr(given, ':') && i % 2 ? ":" : ",";
        hst_format(text + strlen(text), sizeof moved.texts[0] - strlen(text), "%s%.16e",
                   i ? joint : "", numbers[i] + (i == index || is_range ? by : 0));
    }
    return moved;
}

static hst_simulation_options options_of(const test_setting *setting, hst_parameter *parameters)
{
    hst_simulation_options options = setting->options;
    for (int i = 0; i < setting->count; i++)
        parameters[i] = (hst_parameter){setting->names[i], .text = setting->texts[i]};
    options.size = sizeof options;
    options.parameters = parameters;
    options.parameter_count = (size_t)setting->count;
    return options;
}

hst_status test_setting_plan(hst_device *device, const test_setting *setting, hst_simulation **plan)
{
    hst_parameter parameters[TEST_MAX_NUMBERS];
    hst_simulation_options options = options_of(setting, parameters);
    return hst_simulation_create(device, &options, plan, &test_error);
}

static hst_status try_run(const test_setting *setting, int64_t paths, test_block *block)
{
    hst_device *cpu = NULL;
    assert_ok(hst_device_open("cpu", &cpu, &test_error));
    hst_parameter parameters[TEST_MAX_NUMBERS];
    hst_simulation_options options = options_of(setting, parameters);
    options.dtype = HST_F64;
    return test_try_model(cpu, options, setting->first_path, paths, block);
}

test_block test_setting_run(const test_setting *setting, int64_t paths)
{
    test_block block;
    assert_ok(try_run(setting, paths, &block));
    return block;
}

test_block test_cotangent(const test_setting *setting, int64_t paths)
{
    test_block block = test_setting_run(setting, paths);
    uint64_t state = 5;
    for (int64_t i = 0; i < paths * block.components * block.length; i++)
        block.values[i] = test_rounded(HST_F32, test_uniform(&state));
    return block;
}

static int64_t draw_of(const test_setting *setting, int64_t row)
{
    const hst_simulation_options *options = &setting->options;
    uint64_t size =
        (uint64_t)(options->paths_per_draw ? options->paths_per_draw : 1 + options->antithetic);
    return (int64_t)((setting->first_path + (uint64_t)row) / size - setting->first_path / size);
}

void test_gradients(hst_device *device, const test_setting *setting, const char *const *names,
                    int count, test_block cotangent, bool is_per_draw, double **results)
{
    HST_SCOPED(simulation) plan = NULL;
    HST_SCOPED(gradient) gradient = NULL;
    hst_dtype dtype = setting->options.dtype;
    assert_ok(test_setting_plan(device, setting, &plan));
    const hst_gradient_options options = {sizeof options, names, (size_t)count};
    assert_ok(hst_gradient_create(plan, &options, &gradient, &test_error));
    hst_array rows = test_rows_create(device, dtype, cotangent.paths * cotangent.components,
                                      cotangent.length, cotangent.values);
    hst_array weights = rows;
    weights.rank = 3;
    memcpy(weights.shape, (int64_t[]){cotangent.paths, cotangent.components, cotangent.length},
           3 * sizeof(int64_t));
    memcpy(weights.strides, (int64_t[]){cotangent.components * rows.strides[0], rows.strides[0], 1},
           3 * sizeof(int64_t));
    hst_array guarded[TEST_MAX_NUMBERS];
    hst_array views[TEST_MAX_NUMBERS];
    for (int i = 0; i < count; i++) {
        double numbers[TEST_MAX_NUMBERS];
        int64_t length = test_setting_numbers(setting, names[i], numbers);
        int width = strchr(text_of(setting, names[i]), ':') ? 2 : 1;
        if (length == 1 && is_per_draw)
            length = draw_of(setting, cotangent.paths - 1) + 1;
        views[i] = guarded[i] = test_rows_create(device, dtype, length / width, width, NULL);
        views[i].rank = width;
    }
    const hst_simulation_inputs inputs = {sizeof inputs, .seed = TEST_SEED,
                                          .first_path = setting->first_path};
    assert_ok(hst_gradient_run(gradient, &inputs, &weights, views, NULL, &test_error));
    for (int i = 0; i < count; i++)
        results[i] = test_rows_take(&guarded[i]);
    hst_buffer_free(rows.buffer);
}

static bool add_weighted(const test_setting *setting, test_block cotangent, double factor,
                         double *sums)
{
    test_block block;
    if (try_run(setting, cotangent.paths, &block) != HST_OK)
        return false;
    int64_t size = block.components * block.length;
    for (int64_t i = 0; i < block.paths * size; i++)
        sums[i / size] += factor * cotangent.values[i] * block.values[i];
    free(block.values);
    return true;
}

double *test_differences(const test_setting *setting, const char *name, int index,
                         test_block cotangent)
{
    double numbers[TEST_MAX_NUMBERS];
    test_setting_numbers(setting, name, numbers);
    double step = 2e-6 * fmax(fabs(numbers[index]), 0.1);
    double *slopes = test_doubles(cotangent.paths);
    test_setting below = test_setting_moved(setting, name, index, -step);
    test_setting above = test_setting_moved(setting, name, index, step);
    if (add_weighted(&below, cotangent, -0.5 / step, slopes)) {
        assert_true(add_weighted(&above, cotangent, 0.5 / step, slopes));
        return slopes;
    }
    /* At the lower end of the parameter's range. */
    const double weights[] = {-1.5, 2, -0.5};
    for (int i = 0; i < 3; i++) {
        above = test_setting_moved(setting, name, index, i * step);
        assert_true(add_weighted(&above, cotangent, weights[i] / step, slopes));
    }
    return slopes;
}

/* `by_draw` is NULL for a list or a curve. */
static void compare(const test_setting *setting, const char *name, int index, test_block cotangent,
                    double total, const double *by_draw)
{
    double *slopes = test_differences(setting, name, index, cotangent);
    double *draws = test_doubles(cotangent.paths);
    double sum = 0;
    double squares = 0;
    for (int64_t row = 0; row < cotangent.paths; row++) {
        draws[draw_of(setting, row)] += slopes[row];
        sum += slopes[row];
        squares += slopes[row] * slopes[row];
    }
    bool is_single = setting->options.dtype == HST_F32;
    double tolerance = (is_single ? 3e-4 : 2e-6) * sqrt(squares) + (is_single ? 1e-5 : 3e-7);
    const char *model = setting->options.model ? setting->options.model : "the model";
    if (!(fabs(total - sum) <= tolerance))
        fail_msg("%s in %s[%d] has the gradient %.9g, and the difference %.9g", model, name, index,
                 total, sum);
    for (int64_t draw = 0; by_draw && draw <= draw_of(setting, cotangent.paths - 1); draw++)
        if (!(fabs(by_draw[draw] - draws[draw]) <= tolerance))
            fail_msg("draw %d of %s in %s has the gradient %.9g, and the difference %.9g",
                     (int)draw, model, name, by_draw[draw], draws[draw]);
    free(slopes);
    free(draws);
}

void test_gradients_match(hst_device *device, const test_setting *setting, const char *const *names,
                          int count, int64_t paths, hst_dtype dtype)
{
    test_setting typed = *setting;
    typed.options.dtype = dtype;
    test_block cotangent = test_cotangent(&typed, paths);
    double *totals[TEST_MAX_NUMBERS];
    double *draws[TEST_MAX_NUMBERS];
    test_gradients(device, &typed, names, count, cotangent, false, totals);
    test_gradients(device, &typed, names, count, cotangent, true, draws);
    for (int i = 0; i < count; i++) {
        double numbers[TEST_MAX_NUMBERS];
        int length = test_setting_numbers(&typed, names[i], numbers);
        for (int index = 0; index < length; index++)
            compare(&typed, names[i], index, cotangent, totals[i][index],
                    length == 1 ? draws[i] : NULL);
        free(totals[i]);
        free(draws[i]);
    }
    free(cotangent.values);
}
