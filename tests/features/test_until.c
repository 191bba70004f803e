#include "base/size.h"
#include "features/table/panel.h"
#include "support/check.h"

#include <string.h>

/* -1 if it is refused, and 0 if that is for being before the first row. */
static int64_t rows_until(const char *const labels[3], const char *date)
{
    double values[] = {1, 2, 3};
    const hst_table table = {sizeof table, hst_array_matrix(values, NULL, HST_F64, 1, 3),
                             .times = {{"date", HST_COLUMN_TEXT, .texts = labels}}};
    HST_SCOPED(panel) panel = NULL;
    assert_ok(hst_panel_create(&table, &panel, NULL, &test_error));
    int64_t count = 0;
    hst_status status =
        hst_panel_steps_until(panel, date, &count, &(hst_reporter){.error = &test_error});
    return status == HST_OK ? count : strstr(test_error.message, "as early") ? 0 : -1;
}

static void a_date_is_found_in_any_spelling(void **state)
{
    (void)state;
    static const char *const files[][3] = {
        {"2019-12-31", "2020-01-31", "2020-04-01"},
        {"12/31/19", "1/31/20", "4/1/20"},
        {"01.04.2020", "31.01.2020", "31.12.2019"},
        {"2019-12-31 23:00-05:00", "2020-01-31 23:00-05:00", "2020-04-01 00:00-04:00"},
        {"20191231", "20200131", "20200401"},
        {"201912312359", "202001312359", "202004010000"},
        {"1577836799", "1580515199", "1585699200"},
        {"1577750400000", "1580428800000", "1585699200000"},
        {"43830", "43861", "43922"},
    };
    static const struct {
        const char *date;
        int64_t rows;
    } cases[] = {{"2019-12-30", 0}, {"2019", 1},        {"2020-01-30", 1}, {"2020-01-31", 2},
                 {"20200131", 2},   {"Jan 31 2020", 2}, {"2020-01", 2},    {"2020Q1", 2},
                 {"2020Q2", 3},     {"2020", 3},        {"soon", -1},      {"2020-02-30", -1}};
    for (size_t i = 0; i < HST_COUNT(files); i++)
        for (size_t j = 0; j < HST_COUNT(cases); j++)
            if (rows_until(files[i], cases[j].date) != cases[j].rows)
                fail_msg("%s among dates like %s", cases[j].date, files[i][0]);
}

static void a_time_is_on_the_files_clock_unless_it_has_a_zone(void **state)
{
    (void)state;
    const char *const labels[] = {"2020-01-02 09:30-05:00", "2020-01-02 10:30-05:00",
                                  "2020-01-02 15:30-05:00"};
    assert_int_equal(rows_until(labels, "2020-01-02 15:30"), 3);
    assert_int_equal(rows_until(labels, "2020-01-02 15:30Z"), 2);
}

static void a_date_among_ambiguous_ones_is_refused(void **state)
{
    (void)state;
    const char *const labels[] = {"01/01/2020", "02/01/2020", "03/01/2020"};
    assert_int_equal(rows_until(labels, "2020-01-31"), -1);
    assert_non_null(strstr(test_error.message, "day"));
    assert_int_equal(rows_until(labels, "2020-12-31"), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_date_is_found_in_any_spelling),
        cmocka_unit_test(a_time_is_on_the_files_clock_unless_it_has_a_zone),
        cmocka_unit_test(a_date_among_ambiguous_ones_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
