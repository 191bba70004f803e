/* An input is a line of the flags that say how to read a file, and then the file. */
#include "harness.h"

#include "base/number.h"
#include "base/size.h"
#include "csv/records.h"
#include "csv/write.h"
#include "features/table/panel.h"
#include "io/source.h"

#include <math.h>
#include <stdlib.h>

static void check_table(const table *read)
{
    REQUIRE(read->series_count > 0 && read->row_count > 0);
    for (int64_t series = 0; series < read->series_count; series++) {
        REQUIRE(read->names[series]);
    }
    for (int64_t row = 0; row < read->row_count; row++) {
        REQUIRE(read->lines[row] > 0);
    }
}

/* No row is in a series twice. */
static void check_panel(const hst_panel *panel, int64_t row_count)
{
    const hst_panel_info *info = hst_panel_describe(panel);
    bool *is_used = calloc((size_t)row_count, sizeof *is_used);
    for (int64_t key = 0; key < info->keys; key++) {
        for (int64_t step = 0; step < info->steps; step++) {
            int64_t row = hst_panel_row(panel, key, step);
            REQUIRE(row < row_count && (row < 0 || !is_used[row]));
            if (row >= 0)
                is_used[row] = true;
        }
    }
    free(is_used);
}

static void write_table(const table *read, const char *path)
{
    hst_error error = {0};
    output out;
    REQUIRE_OK(output_open(&out, path, &error), &error);
    csv_writer writer = {.out = &out, .error = &error};
    for (int64_t row = 0; row < read->row_count; row++) {
        /* A number comes first, so that no row is taken for a note or left out as blank. */
        csv_put_number(&writer, (double)row, HST_F64);
        csv_put_text(&writer, read->label_name ? text_column_cell(&read->texts[0], row) : "");
        for (int64_t series = 0; series < read->series_count; series++)
            csv_put_number(&writer, read->values[row * read->series_count + series], HST_F64);
        REQUIRE_OK(csv_end_row(&writer), &error);
    }
    REQUIRE_OK(csv_flush(&writer), &error);
    REQUIRE_OK(output_commit(&out, &error), &error);
    output_close(&out);
}

/* Whatever the labels hold, the cells stay apart and each number is the same. */
static void check_round_trip(const table *read)
{
    memory_file copy = file_of("", 0);
    write_table(read, copy.path);
    hst_error error = {0};
    input in;
    decoder text = {0};
    csv_records records = {.from = &text, .delimiter = ','};
    REQUIRE_OK(input_open(&in, copy.path, &error), &error);
    REQUIRE_OK(decoder_open(&text, &in, NULL, &error), &error);
    for (int64_t row = 0; row < read->row_count; row++) {
        REQUIRE_OK(csv_records_next(&records, &error), &error);
        REQUIRE(records.count == 2 + read->series_count);
        for (int64_t series = 0; series < read->series_count; series++) {
            const char *cell = records.cells[2 + series].text;
            double value = read->values[row * read->series_count + series];
            double again = NAN;
            REQUIRE(!*cell || hst_number_parse(cell, &again));
            REQUIRE(is_same_number(again, value));
            REQUIRE(!*cell || is_same_number(strtod(cell, NULL), value));
        }
    }
    csv_records_free(&records);
    decoder_close(&text);
    input_close(&in);
    file_close(&copy);
}

static void check_cut(const hst_panel *panel, const char *date)
{
    hst_error error = {0};
    int64_t count = -1;
    if (is_accepted(hst_panel_steps_until(panel, date, &count, &(hst_reporter){.error = &error}),
                    HST_INVALID, &error))
        REQUIRE(count >= 0 && count <= panel->info.steps);
}

static void read_file(const reading *how, const char *until, const uint8_t *data, size_t size)
{
    memory_file file = file_of(data, size);
    hst_error error = {0};
    source from;
    if (is_accepted(source_open(&from, file.path, how, true, &error), HST_INVALID, &error) &&
        from.is_csv) {
        check_table(&from.csv);
        check_panel(from.panel, from.csv.row_count);
        check_round_trip(&from.csv);
        if (until)
            check_cut(from.panel, until);
    }
    source_close(&from);
    file_close(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    words line = take_words(&data, &size);
    reading how = {0};
    const char *until = NULL;
    const flag flags[] = {READING_FLAGS(&how), {"--fit-until", "DATE", "", .text = &until}};
    const option_spec spec = {"diff", "", "", flags, HST_COUNT(flags), .max_operands = MAX_WORDS};
    word_list operands = {0};
    bool helped = false;
    hst_error error = {0};
    hst_status status = arguments_parse(&spec, line.items, &operands, &helped, &error);
    if (is_accepted(status, HST_INVALID, &error) && !helped)
        read_file(&how, until, data, size);
    word_list_free(&operands);
    reading_free(&how);
    free(line.text);
    return 0;
}
