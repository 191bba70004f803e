#include "plot/chart.h"
#include "plot/scale.h"
#include "support/check.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char drawn[1 << 18];

static void draw(const chart_panel *panel)
{
    output out = {.name = "a chart", .file.descriptor = memfd_create("chart", 0), .scratch = -1};
    assert_ok(chart_write(&out, &(chart){.panels = panel, .panel_count = 1}, &test_error));
    ssize_t size = pread(out.file.descriptor, drawn, sizeof drawn - 1, 0);
    close(out.file.descriptor);
    assert_in_range(size, 1, sizeof drawn - 2);
    drawn[size] = '\0';
    assert_null(strstr(drawn, "nan"));
    assert_null(strstr(drawn, "inf"));
}

/* The path of the first mark, ended in place. */
static const char *first_path(void)
{
    char *path = strstr(strstr(drawn, "clip-path="), " d=\"") + 4;
    *strchr(path, '"') = '\0';
    return path;
}

static void expect_ticks(double least, double most, bool log, const char *expected)
{
    const chart_panel panel = {.y = {.log = log, .least = least, .most = most}};
    chart_scale scale = chart_scale_fit(&panel, false, 230, 0);
    chart_tick ticks[MAX_TICKS];
    char found[256] = "";
    for (int i = 0, count = chart_scale_ticks(&scale, ticks); i < count; i++) {
        size_t used = strlen(found);
        snprintf(found + used, sizeof found - used, "%s%.20s", i ? " " : "", ticks[i].text);
    }
    assert_string_equal(found, expected);
}

static void ticks_are_round_numbers(void **state)
{
    (void)state;
    expect_ticks(0, 1, false, "0 0.2 0.4 0.6 0.8 1.0");
    expect_ticks(-37, 145, false, "0 50 100");
    expect_ticks(100.001, 100.004, false,
                 "100.0010 100.0015 100.0020 100.0025 100.0030 100.0035 100.0040");
    expect_ticks(1e9, 4e9, false, "1e+09 1.5e+09 2e+09 2.5e+09 3e+09 3.5e+09 4e+09");
    expect_ticks(0.9, 60, true, "1 2 5 10 20 50");
    expect_ticks(1e-9, 1e3, true, "1e-8 1e-6 0.0001 0.01 1 100");
}

static void a_missing_value_breaks_a_line(void **state)
{
    (void)state;
    const double y[] = {0, 1, NAN, 0.5, INFINITY};
    const chart_mark line = {CHART_LINE, .count = 5, .y = y};
    draw(&(chart_panel){.x = {.most = 4}, .y = {.most = 1}, .marks = &line, .mark_count = 1});
    assert_string_equal(first_path(), "M92.0 258.0L302.0 28.0M722.0 143.0h.01");
}

static void a_long_series_is_thinned_and_keeps_its_extremes(void **state)
{
    (void)state;
    enum { COUNT = 200003 };
    double *y = test_malloc(COUNT * sizeof *y);
    for (int i = 0; i < COUNT; i++)
        y[i] = i % 7 == 0 ? NAN : 0.5 + 0.1 * sin(i);
    y[50001] = 1;
    y[150001] = 0;
    for (chart_kind kind = CHART_LINE; kind <= CHART_BAND; kind++) {
        const chart_mark mark = {kind, .count = COUNT, .y = y, .upper = y};
        draw(&(chart_panel){
            .x = {.most = COUNT}, .y = {.most = 1}, .marks = &mark, .mark_count = 1});
        const char *path = first_path();
        assert_non_null(strstr(path, "302.0 28.0"));
        assert_non_null(strstr(path, "722.0 258.0"));
    }
    test_free(y);
}

static void text_stays_text(void **state)
{
    (void)state;
    draw(&(chart_panel){.title = "<a href=\"x\">&\x01\xff\xc3\xa9\xed\xa0\x80"});
    assert_non_null(strstr(drawn, ">&#60;a href=&#34;x&#34;&#62;&#38;\ufffd\ufffd\u00e9"
                                  "\ufffd\ufffd\ufffd</text>"));
}

static void any_range_has_finite_coordinates_and_ticks(void **state)
{
    (void)state;
    const double cases[][2] = {{3, 3},      {0, 0},         {NAN, NAN},      {-1.7e308, 1.7e308},
                               {0, 5e-324}, {1, 1 + 1e-15}, {1e-320, 1e308}, {-1, -2}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        for (int log = 0; log < 2; log++) {
            const chart_mark line = {CHART_LINE, .count = 2, .x = cases[i], .y = cases[i]};
            draw(&(chart_panel){.x.log = log, .y.log = log, .marks = &line, .mark_count = 1});
            assert_non_null(strstr(drawn, "class=\"y\""));
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_round_numbers),
        cmocka_unit_test(a_missing_value_breaks_a_line),
        cmocka_unit_test(a_long_series_is_thinned_and_keeps_its_extremes),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(any_range_has_finite_coordinates_and_ticks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
