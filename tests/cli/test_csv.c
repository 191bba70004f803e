#include "csv/records.h"
#include "support/check.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A first line of `padding` bytes, then `text`. */
static csv_records open_padded(input *in, decoder *from, int padding, const char *text)
{
    int descriptor = memfd_create("csv", 0);
    assert_true(dprintf(descriptor, "%*s\n%s", padding - 1, "x", text) > padding);
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    assert_ok(input_open(in, path, &test_error));
    close(descriptor);
    assert_ok(decoder_open(from, in, NULL, &test_error));
    return (csv_records){.from = from, .delimiter = ','};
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
    const char text[] = " \"a \"\"b\"\",\r\nc\" , 1.5 \r\r\n\"\",\rl\u20acst,\"\"\"\"";
    for (int before = 0; before <= (int)sizeof text; before++) {
        input in;
        decoder from;
        csv_records records = open_padded(&in, &from, DECODER_PIECE - before, text);
        assert_ok(csv_records_next(&records, &test_error));
        expect_record(&records, 2, "a \"b\",\r\nc", "1.5");
        expect_record(&records, 4, "", "");
        expect_record(&records, 5, "l\u20acst", "\"");
        assert_ok(csv_records_next(&records, &test_error));
        assert_int_equal(records.count, 0);
        csv_records_free(&records);
        decoder_close(&from);
        input_close(&in);
    }
}

static void a_record_may_be_longer_than_a_read(void **state)
{
    (void)state;
    input in;
    decoder from;
    csv_records records = open_padded(&in, &from, 5 * DECODER_PIECE, "a,b\n");
    assert_ok(csv_records_next(&records, &test_error));
    assert_string_equal(records.cells[0].text, "x");
    expect_record(&records, 2, "a", "b");
    csv_records_free(&records);
    decoder_close(&from);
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
