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

static void expect_ticks(double min, double max, bool log, const char *expected)
{
    const chart_panel panel = {.y = {.log = log, .min = min, .max = max}};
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
    expect_ticks(1e-9, 1e3, true, "1e-8 1e-6 1e-4 1e-2 1e0 1e2");
}

typedef struct schedule {
    double first; /* seconds since 1970 */
    double spacing;
    int64_t rows_a_run; /* after which the rows start again, `run_spacing` later */
    double run_spacing;
} schedule;

static double scheduled(const void *context, int64_t row)
{
    const schedule *s = context;
    int64_t run = row / s->rows_a_run;
    return s->first + (double)run * s->run_spacing + (double)(row % s->rows_a_run) * s->spacing;
}

static const char *plain_text(const void *context, int64_t row)
{
    (void)context, (void)row;
    return "text";
}

/* Each tick as its row, its text and its second line. */
static void expect_dates(schedule times, int64_t rows, const char *expected)
{
    const chart_panel panel = {.x = {.max = (double)(rows - 1),
                                     .text = plain_text,
                                     .seconds = scheduled,
                                     .context = &times,
                                     .row_count = rows}};
    chart_scale scale = chart_scale_fit(&panel, true, 0, 300);
    chart_tick ticks[MAX_TICKS];
    char found[512] = "";
    for (int i = 0, count = chart_scale_ticks(&scale, ticks); i < count; i++) {
        size_t used = strlen(found);
        snprintf(found + used, sizeof found - used, "%s%.0f=%.20s%s%.20s", i ? ", " : "",
                 ticks[i].pixel / 300 * panel.x.max, ticks[i].text, ticks[i].below[0] ? "/" : "",
                 ticks[i].below);
    }
    assert_string_equal(found, expected);
}

static void dates_are_round(void **state)
{
    (void)state;
    const double day = 86400;
    const double monday = 1701648000; /* 2023-12-04 */
    const schedule weekdays = {monday, day, 5, 7 * day};
    expect_dates(weekdays, 23, "0=4 Dec/2023, 5=11 Dec, 10=18 Dec, 15=25 Dec, 20=1 Jan/2024");
    expect_dates(weekdays, 250, "20=Jan/2024, 85=Apr, 150=Jul, 216=Oct");
    expect_dates(weekdays, 4400, "282=2025, 1586=2030, 2890=2035, 4195=2040");
    const schedule trading_minutes = {monday + 9.5 * 3600, 60, 390, day};
    expect_dates(trading_minutes, 390, "30=10:00/4 Dec 2023, 150=12:00, 270=14:00");
    expect_dates(trading_minutes, 1500, "390=5 Dec/2023, 780=6 Dec, 1170=7 Dec");
}

static void rows_without_rising_times_show_their_text(void **state)
{
    (void)state;
    const char *expected = "0=text, 20=text, 40=text, 60=text, 80=text";
    expect_dates((schedule){NAN, 1, 1, 1}, 100, expected);
    expect_dates((schedule){1e300, 1, 1, 1}, 100, expected);
    expect_dates((schedule){0, 86400, 50, 0}, 100, expected);
}

static void a_long_title_keeps_both_ends(void **state)
{
    (void)state;
    char title[256];
    snprintf(title, sizeof title, "name%0200d: H = 0.5", 0);
    draw(&(chart_panel){.title = title});
    assert_non_null(strstr(drawn, ">name00"));
    assert_non_null(strstr(drawn, "0\u20260"));
    assert_non_null(strstr(drawn, "00: H = 0.5<"));
}

static void a_missing_value_breaks_a_line(void **state)
{
    (void)state;
    const double y[] = {0, 1, NAN, 0.5, INFINITY};
    const chart_mark line = {CHART_LINE, .count = 5, .y = y};
    draw(&(chart_panel){.x = {.max = 4}, .y = {.max = 1}, .marks = &line, .mark_count = 1});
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
        draw(&(chart_panel){.x = {.max = COUNT}, .y = {.max = 1}, .marks = &mark, .mark_count = 1});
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
        cmocka_unit_test(dates_are_round),
        cmocka_unit_test(rows_without_rising_times_show_their_text),
        cmocka_unit_test(a_long_title_keeps_both_ends),
        cmocka_unit_test(a_missing_value_breaks_a_line),
        cmocka_unit_test(a_long_series_is_thinned_and_keeps_its_extremes),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(any_range_has_finite_coordinates_and_ticks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
