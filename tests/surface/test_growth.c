/* What <hurstle.h> promises to programs that were built against another release. */
#include "support/rows.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LENGTH = 300, NEWER = 16, POISON = 0xA5 };

#define STAGE                                    \
    "#include <hurstle/stage.h>\n"               \
    "static float same(float x) { return x; }\n" \
    "HST_ELEMENTWISE(copy, same, float, float)\n"
#define MODEL                                                                             \
    "#include <hurstle/stage.h>\n"                                                        \
    "HST_MODEL void walk(hst_real x[1], const hst_real dw[1], hst_real t, hst_real dt)\n" \
    "{ x[0] += dw[0]; }\n"

static hst_device *cpu;
static double values[2][LENGTH]; /* noise, and then a constant, which nothing can measure */
static hst_array series;

static const hst_simulation_options fgn = {.size = sizeof fgn, .model = "fgn", .steps = 4};
static const hst_path_options one_path = {.size = sizeof one_path, .paths = 1};
static const hst_program_options checked = {.size = sizeof checked, .checks = HST_CHECKS_ALL};

/* Each of these passes one sized struct to one public call. */

static hst_status diff_window(void *options)
{
    int64_t window = 0;
    return hst_diff_window(options, &window, &test_error);
}

static hst_status diff_create(void *options)
{
    HST_SCOPED(diff) diff = NULL;
    return hst_diff_create(cpu, options, &diff, &test_error);
}

static hst_status diff_invert(void *options)
{
    double levels[2][LENGTH];
    const hst_array out = hst_array_matrix(levels, NULL, HST_F64, 2, LENGTH);
    return hst_diff_invert(options, &series, &series, 0, &out, &test_error);
}

static hst_status diff_run_with(void *inputs)
{
    double results[2][LENGTH];
    const hst_array out = hst_array_matrix(results, NULL, HST_F64, 2, LENGTH);
    const hst_diff_options options = {sizeof options, .window = 3};
    HST_SCOPED(diff) diff = NULL;
    assert_ok(hst_diff_create(cpu, &options, &diff, &test_error));
    return hst_diff_run_with(diff, inputs, &series, &out, NULL, &test_error);
}

static hst_status estimate(void *options)
{
    hst_estimate_result results[2];
    return hst_estimate_run(options, &series, results, NULL, &test_error);
}

static hst_status order(void *options)
{
    hst_order_result results[2];
    return hst_order_find(options, &series, results, NULL, &test_error);
}

static hst_status unitroot(void *options)
{
    hst_unitroot_result results[2];
    return hst_unitroot_run(options, &series, results, &test_error);
}

static hst_status simulation_create(void *options)
{
    HST_SCOPED(simulation) simulation = NULL;
    return hst_simulation_create(cpu, options, &simulation, &test_error);
}

static hst_status gradient_create(void *options)
{
    HST_SCOPED(simulation) simulation = NULL;
    HST_SCOPED(gradient) gradient = NULL;
    assert_ok(hst_simulation_create(cpu, &fgn, &simulation, &test_error));
    return hst_gradient_create(simulation, options, &gradient, &test_error);
}

static hst_status simulation_run_with(void *inputs)
{
    HST_SCOPED(simulation) simulation = NULL;
    double path[4];
    hst_array out = hst_array_matrix(path, NULL, HST_F64, 1, 4);
    assert_ok(hst_simulation_create(cpu, &fgn, &simulation, &test_error));
    return hst_simulation_run_with(simulation, inputs, &out, NULL, &test_error);
}

static hst_status own_model(void *build)
{
    hst_simulation_options own = {sizeof own, .steps = 4, .model_source = MODEL,
                                  .model_options = build};
    return simulation_create(&own);
}

static hst_status pipeline_create(void *options)
{
    HST_SCOPED(pipeline) pipeline = NULL;
    return hst_pipeline_create(cpu, options, &pipeline, &test_error);
}

static hst_status build_pipeline(const hst_simulation_options *simulation,
                                 const hst_path_options *paths, const hst_diff_options *diff)
{
    HST_SCOPED(pipeline) pipeline = NULL;
    assert_ok(hst_pipeline_create(cpu, NULL, &pipeline, &test_error));
    hst_status status = hst_pipeline_add_simulation(pipeline, simulation, paths, &test_error);
    if (status != HST_OK || !diff)
        return status;
    return hst_pipeline_add_diff(pipeline, diff, HST_SPAN_PIECE, &test_error);
}

static hst_status add_simulation(void *options)
{
    return build_pipeline(options, &one_path, NULL);
}

static hst_status add_paths(void *options)
{
    return build_pipeline(&fgn, options, NULL);
}

static hst_status add_diff(void *options)
{
    return build_pipeline(&fgn, &one_path, options);
}

static hst_status program_build(void *options)
{
    HST_SCOPED(program) program = NULL;
    return hst_program_build(NULL, STAGE, options, &program, &test_error);
}

static hst_status program_emit(void *options)
{
    HST_SCOPED(program) program = NULL;
    assert_ok(hst_program_build(NULL, STAGE, &checked, &program, &test_error));
    char *text = NULL;
    size_t size = 0;
    hst_status status = hst_program_emit(program, options, &text, &size, &test_error);
    free(text);
    return status;
}

static hst_status verify(void *options)
{
    HST_SCOPED(proof) proof = NULL;
    return hst_verify("copy.c", options, &proof, &test_error);
}

static hst_status verify_replay(void *options)
{
    return hst_verify_replay("copy.c", options, "copy", "n=1", &test_error);
}

static hst_status device_choose(void *job)
{
    hst_device *device = NULL;
    return hst_device_choose("auto", job, &device, &test_error);
}

static hst_status device_describe(void *info)
{
    return hst_device_describe(cpu, info, &test_error);
}

static hst_status memory_describe(void *info)
{
    return hst_memory_describe(cpu, HST_MEMORY_DEVICE, info, &test_error);
}

static hst_status cache_describe(void *info)
{
    return hst_cache_describe(info, &test_error);
}

static hst_status simulation_describe(void *info)
{
    HST_SCOPED(simulation) simulation = NULL;
    assert_ok(hst_simulation_create(cpu, &fgn, &simulation, &test_error));
    return hst_simulation_describe(simulation, info, &test_error);
}

static hst_status roles_find(void *roles)
{
    const hst_column column = {"price", HST_COLUMN_NUMBER, .data = values[0], .dtype = HST_F64};
    hst_role role = HST_ROLE_AUTO;
    return hst_roles_find(&column, 1, LENGTH, &role, roles, &test_error);
}

static hst_status panel_create(void *table)
{
    HST_SCOPED(panel) panel = NULL;
    return hst_panel_create(table, &panel, NULL, &test_error);
}

static hst_status fit_create(void *contents)
{
    HST_SCOPED(fit) fit = NULL;
    return hst_fit_create(contents, &fit, &test_error);
}

static hst_status search_with(const hst_search_options *search, const hst_panel_options *options)
{
    HST_SCOPED(panel) panel = NULL;
    HST_SCOPED(fit) fit = NULL;
    assert_ok(hst_panel_create(&(hst_table){sizeof(hst_table), .values = series}, &panel, NULL,
                               &test_error));
    return hst_fit_search(search, panel, options, NULL, &fit, &test_error);
}

static hst_status fit_search(void *search)
{
    return search_with(search, NULL);
}

static hst_status panel_search(void *options)
{
    return search_with(NULL, options);
}

typedef struct sized {
    const char *type;
    hst_status (*use)(void *);
    size_t size;
    size_t older; /* of a release that ended before some member */
    const void *sample;
} sized;

#define OLDER_AT(older, type, use, ...)                \
    {                                                  \
#type, use, sizeof(type), older, &(const type) \
        {                                              \
            __VA_ARGS__                                \
        }                                              \
    }
#define SIZED(type, use, first_lacking, ...) \
    OLDER_AT(offsetof(type, first_lacking), type, use, __VA_ARGS__)
/* For a struct that needs every member that it has. */
#define WHOLLY_SIZED(type, use, ...) OLDER_AT(sizeof(type), type, use, __VA_ARGS__)

static const sized options[] = {
    SIZED(hst_diff_options, diff_window, expanding, .d = 0.5, .window = 3),
    SIZED(hst_diff_options, diff_create, expanding, .d = 0.5, .window = 3),
    SIZED(hst_diff_options, diff_invert, expanding, .d = 0.5, .window = 3),
    SIZED(hst_diff_options, add_diff, expanding, .d = 0.5, .window = 3),
    SIZED(hst_diff_inputs, diff_run_with, orders, .d = 0.5),
    SIZED(hst_estimate_options, estimate, bandwidth, .method = HST_ESTIMATOR_GPH),
    SIZED(hst_order_options, order, window, .criterion = HST_CRITERION_KPSS),
    SIZED(hst_unitroot_options, unitroot, skip_missing, .test = HST_UNITROOT_KPSS),
    SIZED(hst_roles, roles_find, key, .has_no_key = true),
    SIZED(hst_table, panel_create, names,
          .values = {values, .dtype = HST_F64, .rank = 1, .shape = {LENGTH}, .strides = {1}}),
    SIZED(hst_fit_contents, fit_create, log, .orders = &(const hst_fit_order){.d = 1}),
    SIZED(hst_search_options, fit_search, window, .has_criterion = true,
          .criterion = HST_CRITERION_KPSS),
    SIZED(hst_panel_options, panel_search, history, .has_missing = true),
    SIZED(hst_simulation_options, simulation_create, horizon, .model = "fgn", .steps = 4),
    SIZED(hst_simulation_options, add_simulation, horizon, .model = "fgn", .steps = 4),
    SIZED(hst_simulation_inputs, simulation_run_with, parameters, .seed = 1),
    WHOLLY_SIZED(hst_gradient_options, gradient_create, .parameters = (const char *[]){"hurst"},
                 .parameter_count = 1),
    SIZED(hst_pipeline_options, pipeline_create, depth, .depth = 2),
    SIZED(hst_job, device_choose, is_shard, .series = 1),
    SIZED(hst_path_options, add_paths, batch, .paths = 1),
    SIZED(hst_program_options, program_build, certificates, .checks = HST_CHECKS_ALL),
    SIZED(hst_program_options, own_model, certificates, .checks = HST_CHECKS_ALL),
    SIZED(hst_emit_options, program_emit, prefix, .kind = HST_EMIT_C),
    SIZED(hst_verify_options, verify, defines, .source = STAGE),
    SIZED(hst_verify_options, verify_replay, defines, .source = STAGE),
};

static const sized infos[] = {
    SIZED(hst_device_info, device_describe, total_bytes, 0),
    SIZED(hst_memory_info, memory_describe, allocations, 0),
    SIZED(hst_cache_info, cache_describe, path, 0),
    SIZED(hst_simulation_info, simulation_describe, component_count, 0),
};

static unsigned char *fence; /* any use of the page that starts here is a crash */

/* The sample as a release with that size has it, right against the fence. */
static unsigned char *at_size(const sized *kind, size_t size)
{
    unsigned char *bytes = fence - size;
    memset(bytes, 0, size);
    memcpy(bytes, kind->sample, size < kind->size ? size : kind->size);
    memcpy(bytes, &size, sizeof size);
    return bytes;
}

static bool is_zero(const void *memory, size_t size)
{
    const unsigned char *bytes = memory;
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static void older_options_are_not_read_past_their_size(void **state)
{
    (void)state;
    for (const sized *kind = options; kind < options + COUNT(options); kind++)
        assert_ok(kind->use(at_size(kind, kind->older)));
}

static void what_older_options_lack_takes_its_default(void **state)
{
    (void)state;
    hst_diff_options older = {offsetof(hst_diff_options, threshold), .d = 0.5, .window = 3};
    int64_t window = 0;
    assert_ok(hst_diff_window(&older, &window, &test_error));
    assert_int_equal(window, 200); /* the weights of d = 0.5 that reach 1e-4 */
}

static void newer_options_are_taken_unless_they_set_what_we_lack(void **state)
{
    (void)state;
    for (const sized *kind = options; kind < options + COUNT(options); kind++) {
        unsigned char *newer = at_size(kind, kind->size + NEWER);
        assert_ok(kind->use(newer));
        newer[kind->size + NEWER - 1] = 1;
        assert_fails(kind->use(newer), HST_UNSUPPORTED, kind->type);
    }
}

static void assert_size_is_needed(const sized *kind)
{
    unsigned char *bytes = at_size(kind, kind->size);
    memset(bytes, 0, sizeof(size_t));
    assert_fails(kind->use(bytes), HST_INVALID, kind->type);
    memset(bytes, POISON, sizeof(size_t));
    assert_fails(kind->use(bytes), HST_INVALID, kind->type);
}

static void a_size_that_was_not_set_is_refused(void **state)
{
    (void)state;
    for (int i = 0; i < COUNT(options); i++)
        assert_size_is_needed(&options[i]);
    for (int i = 0; i < COUNT(infos); i++)
        assert_size_is_needed(&infos[i]);
}

static void an_older_info_is_filled_as_far_as_it_goes(void **state)
{
    (void)state;
    for (const sized *kind = infos; kind < infos + COUNT(infos); kind++) {
        unsigned char *older = at_size(kind, kind->older);
        assert_ok(kind->use(older));
        assert_memory_equal(older, &kind->older, sizeof(size_t));
        assert_false(is_zero(older + sizeof(size_t), kind->older - sizeof(size_t)));
    }
}

static void the_rest_of_a_newer_info_is_zero(void **state)
{
    (void)state;
    for (const sized *kind = infos; kind < infos + COUNT(infos); kind++) {
        unsigned char *newer = at_size(kind, kind->size + NEWER);
        memset(newer + kind->size, POISON, NEWER);
        assert_ok(kind->use(newer));
        assert_true(is_zero(newer + kind->size, NEWER));
    }
}

#define assert_reserved(result) assert_true(is_zero((result).reserved, sizeof(result).reserved))

static void an_estimate_clears_what_is_reserved(void **state)
{
    (void)state;
    for (hst_estimator method = 0; hst_estimator_name(method); method++) {
        const hst_estimate_options how = {sizeof how, .method = method};
        hst_estimate_result results[2];
        hst_estimate_curve curves[2];
        memset(results, POISON, sizeof results);
        memset(curves, POISON, sizeof curves);
        assert_ok(hst_estimate_run(&how, &series, results, curves, &test_error));
        for (int row = 0; row < 2; row++) {
            assert_int_equal(results[row].status, row ? HST_SERIES_DEGENERATE : HST_SERIES_OK);
            assert_reserved(results[row]);
            assert_reserved(curves[row]);
        }
    }
}

static void a_test_and_a_search_clear_what_is_reserved(void **state)
{
    (void)state;
    const hst_unitroot_options adf = {.size = sizeof adf};
    const hst_order_options search = {.size = sizeof search};
    hst_unitroot_result tests[2];
    hst_order_result orders[2];
    hst_order_curve curves[2];
    memset(tests, POISON, sizeof tests);
    memset(orders, POISON, sizeof orders);
    memset(curves, POISON, sizeof curves);
    assert_ok(hst_unitroot_run(&adf, &series, tests, &test_error));
    assert_ok(hst_order_find(&search, &series, orders, curves, &test_error));
    for (int row = 0; row < 2; row++) {
        assert_int_equal(orders[row].status, row ? HST_SERIES_DEGENERATE : HST_SERIES_OK);
        assert_reserved(tests[row]);
        assert_reserved(orders[row]);
        assert_reserved(orders[row].adf);
        assert_reserved(orders[row].kpss);
        assert_reserved(curves[row]);
    }
}

static int set_up(void **state)
{
    (void)state;
    uint64_t generator = 1;
    for (int i = 0; i < LENGTH; i++)
        values[0][i] = test_uniform(&generator);
    series = hst_array_matrix(values, NULL, HST_F64, 2, LENGTH);

    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    int kind = MAP_PRIVATE | MAP_ANONYMOUS;
    unsigned char *pages = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, kind, -1, 0);
    if (pages == MAP_FAILED)
        return 1;
    fence = pages + 2 * page;
    return mprotect(fence, page, PROT_NONE) || hst_device_open("cpu", &cpu, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(older_options_are_not_read_past_their_size),
        cmocka_unit_test(what_older_options_lack_takes_its_default),
        cmocka_unit_test(newer_options_are_taken_unless_they_set_what_we_lack),
        cmocka_unit_test(a_size_that_was_not_set_is_refused),
        cmocka_unit_test(an_older_info_is_filled_as_far_as_it_goes),
        cmocka_unit_test(the_rest_of_a_newer_info_is_zero),
        cmocka_unit_test(an_estimate_clears_what_is_reserved),
        cmocka_unit_test(a_test_and_a_search_clear_what_is_reserved),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
