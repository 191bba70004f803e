/* Orders that come with a run, and gradients, against a slow reference and its differences. */
#include "reference.h"
#include "support/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 4 };
static const long double BUMP = 1e-6L;

static hst_device *device;
static hst_stream *stream;

typedef struct trial {
    hst_diff_options options;
    int64_t length;
    int64_t
        dropped; /* results of the filter; for the inverse, levels before the first difference */
    double orders[ROWS];   /* with only the first, it is the run's one number */
    int64_t windows[ROWS]; /* all 0 for the plan's */
} trial;

#define PARTIAL .warmup = HST_WARMUP_PARTIAL
static const trial trials[] = {
    {{.window = 5}, 40, 0, .orders = {0.4}},
    {{.window = 1, PARTIAL}, 1, 0, .orders = {0.3}},
    {{.window = 37, .log = true}, 1153, 100, .orders = {0.1, 0.5, 0.5, 1}},
    {{.window = 20, .missing = HST_MISSING_SKIP, .log = true},
     1301,
     3,
     .orders = {0.7, 0, 0.2, 0.9}},
    {{.window = 282, .missing = HST_MISSING_FFILL, .log = true}, 2503, 0, .orders = {0.4}},
    {{.window = 400, .missing = HST_MISSING_SKIP, .log = true},
     2503,
     0,
     .orders = {0.4, 0.6, -0.1, 0.3},
     {282, 3, 400, 97}},
    {{.window = 90, .whole_first = true, PARTIAL}, 701, 0, .orders = {1.3, 0.6, 1.6, 1.1}},
    {{.expanding = true}, 700, 0, .orders = {0.45, 1.2, 0.3, -0.3}},
    {{.window = 64, .dtype = HST_F32}, 1024, 63, .orders = {0.35}},
    {{.window = 200, .whole_first = true}, 1300, 5, .orders = {1.2, 0.4, 1.1, 1.3}},
    {{.window = 30, .missing = HST_MISSING_SKIP}, 17001, 5, .orders = {0.7}},
    {{.window = 500, PARTIAL, .dtype = HST_F32}, 2400, 0, .orders = {0.35, 0.1, 0.9, 0.5}},
};

/* Where compiling is slow: the first, and one that has every option of overlap-save. */
static int next_trial(int index)
{
    return !test_compiles_slowly(device) ? index + 1 : index == 0 ? 5 : COUNT(trials);
}

/* A trial's arrays. */
typedef struct arrays {
    trial given;
    int64_t window;
    hst_array orders;
    hst_array windows;
    hst_diff_inputs inputs;
    double *x;
} arrays;

static bool varies(const trial *given)
{
    return given->orders[1] != 0 || given->orders[2] != 0;
}

static hst_array vector_on_device(const void *values, hst_dtype dtype, int64_t count)
{
    hst_buffer *buffer = NULL;
    int64_t bytes = count * (int64_t)hst_dtype_size(dtype);
    assert_ok(hst_buffer_create(device, bytes, NULL, &buffer, &test_error));
    assert_ok(hst_buffer_write(buffer, 0, values, bytes, NULL, &test_error));
    hst_array vector = hst_buffer_matrix(buffer, dtype, count, 1);
    vector.rank = 1;
    return vector;
}

/* Where the rule allows gaps, row 1 has scattered ones, and row 2 a late start and a long halt. */
static void open_trial(arrays *made, const trial *given)
{
    int64_t length = given->length;
    *made = (arrays){*given, .x = test_walk(given->options.dtype, ROWS * length, 200)};
    hst_diff_options *options = &made->given.options;
    options->size = sizeof *options;
    options->d = 0.5;
    options->length = length;
    assert_ok(hst_diff_window(options, &made->window, &test_error));
    uint64_t seed = 3;
    for (int64_t t = 0; options->missing != HST_MISSING_PROPAGATE && t < length; t++) {
        if (test_uniform(&seed) > 0.8)
            made->x[length + t] = NAN;
        if (t < 70 || (t > 600 && t < 1200))
            made->x[2 * length + t] = NAN;
    }
    made->orders = vector_on_device(given->orders, HST_F64, ROWS);
    made->windows = vector_on_device(given->windows, HST_I64, ROWS);
    made->inputs = (hst_diff_inputs){sizeof made->inputs, given->orders[0],
                                     varies(given) ? &made->orders : NULL,
                                     given->windows[0] ? &made->windows : NULL};
}

static void close_trial(arrays *made)
{
    hst_buffer_free(made->orders.buffer);
    hst_buffer_free(made->windows.buffer);
    free(made->x);
}

static test_series series_of(const arrays *made, int row)
{
    const trial *given = &made->given;
    return (test_series){given->options, given->orders[varies(given) ? row : 0],
                         given->windows[0] ? given->windows[row] : made->window, given->length};
}

static double *take(hst_array *rows)
{
    assert_ok(hst_stream_wait(stream, &test_error));
    return test_rows_take(rows);
}

/* Within `units` of the type's rounding of the largest that is expected, or of `size`. */
static void assert_row(const double *found, const long double *expected, int64_t count,
                       hst_dtype dtype, double units, double size)
{
    for (int64_t t = 0; t < count; t++)
        size = fmax(size, fabs((double)expected[t]));
    for (int64_t t = 0; t < count; t++)
        if (isnan(expected[t]))
            assert_true(isnan(found[t]));
        else
            assert_near(found[t], (double)expected[t], units * test_epsilon(dtype) * size);
}

static double *noise(hst_dtype dtype, int64_t count, uint64_t seed)
{
    double *values = test_doubles(count);
    for (int64_t i = 0; i < count; i++)
        values[i] = test_rounded(dtype, test_uniform(&seed));
    return values;
}

/* The sum of cotangent times the change in the results over that in their cause. `*size` gets the
 * same sum of absolute values. */
static double slope(const long double *low, const long double *high, const double *cotangent,
                    int64_t count, double *size)
{
    long double sum = 0;
    *size = 0;
    for (int64_t t = 0; t < count; t++) {
        long double term = isnan(low[t]) ? 0 : cotangent[t] * (high[t] - low[t]) / (2 * BUMP);
        sum += term;
        *size += fabs((double)term);
    }
    return (double)sum;
}

static void assert_slope(double found, const long double *low, const long double *high,
                         const double *cotangent, int64_t count, hst_dtype dtype)
{
    double size = 0;
    double expected = slope(low, high, cotangent, count, &size);
    assert_near(found, expected, size * (dtype == HST_F32 ? 2e-5 : 1e-8));
}

static void check_filter_row(const arrays *made, int row, const double *y, const double *cotangent,
                             const double *gradient, double d_gradient)
{
    test_series series = series_of(made, row);
    int64_t length = series.length;
    int64_t dropped = made->given.dropped;
    hst_dtype dtype = series.options.dtype;
    long double *x = test_widened(made->x + row * length, length);
    long double *low = test_widened(NULL, length);
    long double *high = test_widened(NULL, length);
    double *padded = test_doubles(length);
    memcpy(padded + dropped, cotangent, (size_t)(length - dropped) * sizeof *padded);
    test_reference_diff(series, x, low);
    assert_row(y, low + dropped, length - dropped, dtype, 64, series.options.log ? 6 : 300);
    test_reference_pull_back(series, x, padded, low);
    assert_row(gradient, low, length, dtype, 64, 0);
    series.d -= BUMP;
    test_reference_diff(series, x, low);
    series.d += 2 * BUMP;
    test_reference_diff(series, x, high);
    assert_slope(d_gradient, low, high, padded, length, dtype);
    free(padded);
    free(high);
    free(low);
    free(x);
}

static void check_filter(const trial *given)
{
    arrays made;
    open_trial(&made, given);
    hst_dtype dtype = given->options.dtype;
    int64_t length = given->length;
    int64_t kept = length - given->dropped;
    HST_SCOPED(diff) plan = NULL;
    assert_ok(hst_diff_create(device, &made.given.options, &plan, &test_error));
    double *g = noise(dtype, ROWS * kept, 7);
    hst_array in = test_rows_create(device, dtype, ROWS, length, made.x);
    hst_array cotangent = test_rows_create(device, dtype, ROWS, kept, g);
    hst_array out = test_rows_create(device, dtype, ROWS, kept, NULL);
    hst_array gradient = test_rows_create(device, dtype, ROWS, length, NULL);
    hst_array slopes = test_rows_create(device, HST_F64, ROWS, 1, NULL);
    hst_array each = slopes;
    each.rank = 1;
    double total = NAN;
    assert_ok(hst_diff_run_with(plan, &made.inputs, &in, &out, stream, &test_error));
    assert_ok(hst_diff_pull_back(plan, &made.inputs, &in, &cotangent, &gradient, &each, stream,
                                 &test_error));
    assert_ok(hst_diff_pull_back(plan, &made.inputs, &in, &cotangent, NULL,
                                 &(hst_array){&total, .dtype = HST_F64}, NULL, &test_error));
    double *found[] = {take(&out), take(&gradient), take(&slopes), take(&in), take(&cotangent), g};
    double size = 0;
    for (int row = 0; row < ROWS; row++) {
        check_filter_row(&made, row, found[0] + row * kept, g + row * kept, found[1] + row * length,
                         found[2][row]);
        total -= found[2][row];
        size += fabs(found[2][row]);
    }
    assert_near(total, 0, 1e-12 * size);
    for (int i = 0; i < COUNT(found); i++)
        free(found[i]);
    close_trial(&made);
}

static void the_filter_and_its_gradients_match_the_reference(void **state)
{
    (void)state;
    for (int i = 0; i < COUNT(trials); i = next_trial(i))
        check_filter(&trials[i]);
}

/* What the inverse of a trial is given and gives. The history has the levels before `start`, and
 * one after, wherever the differences have none. */
enum { Y, KNOWN, COTANGENT, LEVELS, Y_GRADIENT, KNOWN_GRADIENT, MATRICES };

static void check_inverse_row(const arrays *made, int row, double *const *found, double d_gradient)
{
    test_series series = series_of(made, row);
    int64_t length = series.length;
    int64_t start = made->given.dropped;
    int64_t kept = length - start;
    hst_dtype dtype = series.options.dtype;
    long double *causes[] = {test_widened(NULL, length),
                             test_widened(found[KNOWN] + row * length, length)};
    long double *ends[] = {test_widened(NULL, length), test_widened(NULL, length)};
    for (int64_t t = 0; t < length; t++)
        causes[0][t] = t < start ? NAN : found[Y][row * kept + t - start];
    test_reference_inverse(series, causes[0], causes[1], ends[0]);
    assert_row(found[LEVELS] + row * kept, ends[0] + start, kept, dtype, 4000, 0);

    /* A bump of the differences, the history or d, in a direction drawn at random. */
    double *direction = noise(HST_F64, length, 11);
    for (int cause = 0; cause < 3; cause++) {
        for (int end = 0; end < 3; end++) {
            long double bump = end == 1 ? 2 * BUMP : -BUMP;
            series.d += cause == 2 ? bump : 0;
            for (int64_t t = 0; cause < 2 && t < length; t++)
                causes[cause][t] += bump * direction[t];
            if (end < 2)
                test_reference_inverse(series, causes[0], causes[1], ends[end]);
        }
        double along = cause == 2 ? d_gradient : 0;
        for (int64_t t = cause == 0 ? start : 0; cause < 2 && t < length; t++)
            along += direction[t] * (cause == 0 ? found[Y_GRADIENT][row * kept + t - start]
                                                : found[KNOWN_GRADIENT][row * length + t]);
        assert_slope(along, ends[0] + start, ends[1] + start, found[COTANGENT] + row * kept, kept,
                     dtype);
    }
    free(direction);
    for (int i = 0; i < 2; i++) {
        free(causes[i]);
        free(ends[i]);
    }
}

static double *differences_of(const arrays *made)
{
    int64_t length = made->given.length;
    int64_t start = made->given.dropped;
    double *y = test_doubles(ROWS * length);
    long double *x = test_widened(made->x, ROWS * length);
    long double *exact = test_widened(NULL, length);
    for (int row = 0; row < ROWS; row++) {
        test_reference_diff(series_of(made, row), x + row * length, exact);
        for (int64_t t = start; t < length; t++)
            y[row * (length - start) + t - start] =
                t % 500 >= 498 ? NAN : test_rounded(made->given.options.dtype, (double)exact[t]);
    }
    free(exact);
    free(x);
    return y;
}

static void check_inverse(const trial *given)
{
    arrays made;
    open_trial(&made, given);
    hst_dtype dtype = given->options.dtype;
    int64_t start = given->dropped;
    int64_t kept = given->length - start;
    HST_SCOPED(inverse) plan = NULL;
    assert_ok(hst_inverse_create(device, &made.given.options, &plan, &test_error));
    double *values[MATRICES] = {differences_of(&made), made.x, noise(dtype, ROWS * kept, 5)};
    hst_array m[MATRICES];
    for (int i = 0; i < MATRICES; i++)
        m[i] =
            test_rows_create(device, dtype, ROWS,
                             i == KNOWN || i == KNOWN_GRADIENT ? given->length : kept, values[i]);
    hst_array slopes = test_rows_create(device, HST_F64, ROWS, 1, NULL);
    hst_array each = slopes;
    each.rank = 1;
    assert_ok(hst_inverse_run_with(plan, &made.inputs, &m[Y], &m[KNOWN], start, &m[LEVELS], stream,
                                   &test_error));
    assert_ok(hst_inverse_pull_back(plan, &made.inputs, &m[Y], &m[KNOWN], start, &m[LEVELS],
                                    &m[COTANGENT], &m[Y_GRADIENT], &m[KNOWN_GRADIENT], &each,
                                    stream, &test_error));
    free(values[Y]);
    free(values[COTANGENT]);
    for (int i = 0; i < MATRICES; i++)
        values[i] = take(&m[i]);
    double *d_gradients = take(&slopes);
    for (int row = 0; row < ROWS; row++)
        check_inverse_row(&made, row, values, d_gradients[row]);
    free(d_gradients);
    for (int i = 0; i < MATRICES; i++)
        free(values[i]);
    close_trial(&made);
}

static void the_inverse_and_its_gradients_match_the_reference(void **state)
{
    (void)state;
    for (int i = 0; i < COUNT(trials); i = next_trial(i))
        check_inverse(&trials[i]);
}

/* Gives a bit for each result that is finite, from a run on the stream. A run without is refused.
 */
static unsigned finite_results(hst_diff_options options, bool inverts, const double *orders,
                               const double *x, const char *refusal)
{
    enum { LENGTH = 6 };
    options.size = sizeof options;
    HST_SCOPED(diff) diff = NULL;
    HST_SCOPED(inverse) inverse = NULL;
    assert_ok(hst_diff_create(device, &options, &diff, &test_error));
    assert_ok(hst_inverse_create(device, &options, &inverse, &test_error));
    hst_array d = vector_on_device(orders, HST_F64, 2);
    hst_array in = test_rows_create(device, HST_F64, 2, LENGTH, x);
    hst_array out = test_rows_create(device, HST_F64, 2, LENGTH, NULL);
    const hst_diff_inputs inputs = {sizeof inputs, .orders = &d};
    for (int queues = 0; queues < 2; queues++) {
        hst_stream *on = queues ? stream : NULL;
        hst_status status =
            inverts ? hst_inverse_run_with(inverse, &inputs, &in, &in, 0, &out, on, &test_error)
                    : hst_diff_run_with(diff, &inputs, &in, &out, on, &test_error);
        if (queues)
            assert_ok(status);
        else
            assert_fails(status, HST_INVALID, refusal);
    }
    double *y = take(&out);
    unsigned bits = 0;
    for (int i = 0; i < 2 * LENGTH; i++)
        bits = bits << 1 | (isfinite(y[i]) != 0);
    free(y);
    free(take(&in));
    hst_buffer_free(d.buffer);
    return bits;
}

static void what_is_refused_gives_no_number_on_a_stream(void **state)
{
    (void)state;
    const double usual[] = {0.5, 0.3};
    const double x[] = {1, 2, 3, 4, 5, 6, 1, 2, -3, 4, 5, 6};
    const double gap[] = {1, 2, 3, 4, 5, 6, 1, 2, NAN, 4, 5, 6};
    const double late[] = {1, 2, 3, 4, 5, 6, NAN, 2, 3, 4, 5, 6};
    hst_diff_options logs = {.window = 2, .log = true, .missing = HST_MISSING_SKIP};
    hst_diff_options strict = {.window = 2, .missing = HST_MISSING_ERROR};
    hst_diff_options partial = {.window = 3, PARTIAL};
    assert_int_equal(finite_results(logs, false, usual, x, "[1, 2]: cannot take the log"), 03723);
    assert_int_equal(finite_results(strict, false, usual, gap, "[1, 2]: the value is missing"),
                     03723);
    assert_int_equal(finite_results(partial, false, (double[]){0.5, NAN}, x, "finite"), 07700);
    assert_int_equal(finite_results(partial, true, (double[]){INFINITY, 1}, x, "finite"), 00077);
    assert_int_equal(finite_results(partial, true, (double[]){0.5, 900}, x, "rounding"), 07700);
    logs.window = 3;
    assert_int_equal(finite_results(logs, true, usual, late, "needs 2 levels"), 0);
}

static void orders_are_read_in_the_order_of_the_stream(void **state)
{
    (void)state;
    const hst_diff_options options = {sizeof options, .window = 2, PARTIAL};
    HST_SCOPED(diff) plan = NULL;
    assert_ok(hst_diff_create(device, &options, &plan, &test_error));
    double d = 1;
    hst_array later = vector_on_device((double[]){0.25}, HST_F64, 1);
    hst_array in = test_rows_create(device, HST_F64, 1, 2, (double[]){8, 5});
    hst_array out = test_rows_create(device, HST_F64, 1, 2, NULL);
    const hst_diff_inputs inputs = {sizeof inputs, .orders = &(hst_array){&d, .dtype = HST_F64}};
    assert_ok(hst_buffer_read(later.buffer, 0, &d, sizeof d, stream, &test_error));
    assert_ok(hst_diff_run_with(plan, &inputs, &in, &out, stream, &test_error));
    double *y = take(&out);
    assert_near(y[1], 3, 1e-14);
    free(y);
    free(take(&in));
    hst_buffer_free(later.buffer);
}

static void bad_inputs_are_refused(void **state)
{
    (void)state;
    double values[3][4] = {{0}};
    hst_array in = hst_array_matrix(values[0], NULL, HST_F64, 2, 2);
    hst_array out = hst_array_matrix(values[1], NULL, HST_F64, 2, 2);
    hst_array three = {values[2], .dtype = HST_F64, .rank = 1, .shape = {3}, .strides = {1}};
    hst_array window = {(int64_t[]){3}, .dtype = HST_I64};
    const hst_diff_options options = {sizeof options, .window = 2, .whole_first = true};
    HST_SCOPED(diff) plan = NULL;
    assert_ok(hst_diff_create(device, &options, &plan, &test_error));
    const struct {
        hst_diff_inputs inputs;
        const char *refusal;
    } cases[] = {
        {{sizeof(hst_diff_inputs), .d = NAN}, "it must be finite"},
        {{sizeof(hst_diff_inputs), .d = 2}, "do not fit in a window of 2"},
        {{sizeof(hst_diff_inputs), .orders = &three}, "one for each of the 2 series"},
        {{sizeof(hst_diff_inputs), .orders = &window}, "it must be f32 or f64"},
        {{sizeof(hst_diff_inputs), .windows = &window}, "the plan takes 0 to 2"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        assert_fails(hst_diff_run_with(plan, &cases[i].inputs, &in, &out, NULL, &test_error),
                     HST_INVALID, cases[i].refusal);
    assert_fails(hst_diff_pull_back(plan, NULL, &in, &out, &out, NULL, NULL, &test_error),
                 HST_INVALID, "overlaps");
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    if (hst_stream_create(device, &stream, NULL) != HST_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_filter_and_its_gradients_match_the_reference),
        cmocka_unit_test(the_inverse_and_its_gradients_match_the_reference),
        cmocka_unit_test(what_is_refused_gives_no_number_on_a_stream),
        cmocka_unit_test(orders_are_read_in_the_order_of_the_stream),
        cmocka_unit_test(bad_inputs_are_refused),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    hst_stream_free(stream);
    return failures;
}
