#include "base/size.h"
#include "io/dataset.h"
#include "support/check.h"
#include "support/matrix.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static hst_status load(dataset *data, const void *bytes, size_t size, bool take_log)
{
    static char path[64];
    *data = (dataset){.take_log = take_log, .gaps = GAPS_BY_FORMAT};
    int descriptor = memfd_create("table", 0);
    assert_int_equal(write(descriptor, bytes, size), size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    hst_status status = dataset_load(data, path, &test_error);
    close(descriptor);
    return status;
}

/* -1 if it is refused. */
static int64_t rows_until(const char *const labels[3], const char *date)
{
    char text[256];
    snprintf(text, sizeof text, "date,p\n%s,1\n%s,2\n%s,3\n", labels[0], labels[1], labels[2]);
    dataset data;
    assert_ok(load(&data, text, strlen(text), false));
    int64_t count = 0;
    hst_status status = table_rows_until(&data.from.csv, date, &count, &test_error);
    dataset_free(&data);
    return status == HST_OK ? count : -1;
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
    assert_non_null(strstr(test_error.message, "--date-order"));
    assert_int_equal(rows_until(labels, "2020-12-31"), 3);
}

static void whole_series_are_loaded_with_their_gaps(void **state)
{
    (void)state;
    const char text[] = "t,a,b,c\n1,,,1\n2,4,,2\n3,8,,-3\n";
    dataset data;
    assert_ok(load(&data, text, strlen(text), false));
    assert_memory_equal(data.present, ((int64_t[]){2, 0, 3}), 3 * sizeof(int64_t));
    assert_true(isnan(value_at(&data.values, 0, 0)));
    assert_true(value_at(&data.values, 0, 1) == 4 && value_at(&data.values, 2, 2) == -3);
    dataset_free(&data);
    assert_int_equal(load(&data, text, strlen(text), true), HST_INVALID);
    assert_non_null(strstr(test_error.message, "line 4 (3), column 'c'"));
    dataset_free(&data);
}

static void single_precision_in_fortran_order_stays_single(void **state)
{
    (void)state;
    const float values[] = {1, 4, 2, 5, 3, 6};
    char file[128 + sizeof values];
    snprintf(file, sizeof file, "\x93NUMPY\x01%c\x76%c%-117s\n", 0, 0,
             "{'descr': '<f4', 'fortran_order': True, 'shape': (2, 3), }");
    memcpy(file + 128, values, sizeof values);
    dataset data;
    assert_ok(load(&data, file, sizeof file, true));
    assert_int_equal(data.values.dtype, HST_F32);
    for (int i = 0; i < 6; i++)
        assert_true(value_at(&data.values, i / 3, i % 3) == i + 1);
    dataset_free(&data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_date_is_found_in_any_spelling),
        cmocka_unit_test(a_time_is_on_the_files_clock_unless_it_has_a_zone),
        cmocka_unit_test(a_date_among_ambiguous_ones_is_refused),
        cmocka_unit_test(whole_series_are_loaded_with_their_gaps),
        cmocka_unit_test(single_precision_in_fortran_order_stays_single),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
