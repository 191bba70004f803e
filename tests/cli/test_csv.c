#include "formats/csv_records.h"
#include "support/check.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FIRST_READ = 1 << 18 };

/* A first line of `padding` bytes, then `text`. */
static void open_padded(input *in, int padding, const char *text)
{
    int descriptor = memfd_create("csv", 0);
    assert_true(dprintf(descriptor, "%*s\n%s", padding - 1, "x", text) > padding);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    assert_ok(input_open(in, path, &test_error));
    close(descriptor);
}

static void expect_record(csv_records *records, int line, const char *first, const char *second)
{
    assert_ok(csv_records_next(records, &test_error));
    assert_int_equal(records->count, 2);
    assert_int_equal(records->line, line);
    assert_string_equal(records->cells[0].text, first);
    assert_string_equal(records->cells[1].text, second);
}

static void a_read_may_end_at_any_byte_of_a_record(void **state)
{
    (void)state;
    const char text[] = " \"a \"\"b\"\",\r\nc\" , 1.5 \r\n\"\",\rlast,\"\"\"\"";
    for (int before = 0; before <= (int)sizeof text; before++) {
        input in;
        open_padded(&in, FIRST_READ - before, text);
        csv_records records = {.in = &in};
        assert_ok(csv_records_next(&records, &test_error));
        expect_record(&records, 2, "a \"b\",\r\nc", "1.5");
        expect_record(&records, 4, "", "");
        expect_record(&records, 5, "last", "\"");
        assert_ok(csv_records_next(&records, &test_error));
        assert_int_equal(records.count, 0);
        csv_records_free(&records);
        input_close(&in);
    }
}

static void a_record_may_be_longer_than_a_read(void **state)
{
    (void)state;
    input in;
    open_padded(&in, 5 * FIRST_READ, "a,b\n");
    csv_records records = {.in = &in};
    assert_ok(csv_records_next(&records, &test_error));
    assert_string_equal(records.cells[0].text, "x");
    expect_record(&records, 2, "a", "b");
    csv_records_free(&records);
    input_close(&in);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_may_end_at_any_byte_of_a_record),
        cmocka_unit_test(a_record_may_be_longer_than_a_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
