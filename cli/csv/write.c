#include "csv/write.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

hst_status csv_flush(csv_writer *writer)
{
    if (writer->status == HST_OK)
        writer->status = output_write(writer->out, writer->buffer, writer->used, writer->error);
    writer->used = 0;
    return writer->status;
}

static char *room_for(csv_writer *writer, size_t size)
{
    if (writer->used + size > sizeof writer->buffer)
        csv_flush(writer);
    return writer->buffer + writer->used;
}

static void put_byte(csv_writer *writer, char byte)
{
    *room_for(writer, 1) = byte;
    writer->used++;
}

static void begin_cell(csv_writer *writer, bool has_text)
{
    if (writer->cells_in_row++ > 0)
        put_byte(writer, ',');
    writer->row_has_text |= has_text;
}

static bool looks_like_formula(const char *text)
{
    double number = 0;
    text += strspn(text, " \t\r\n");
    if (*text == '+' || *text == '-')
        return !hst_number_parse(text, &number) || !isfinite(number);
    return *text == '=' || *text == '@';
}

void csv_put_text(csv_writer *writer, const char *text)
{
    begin_cell(writer, text[0]);
    /* Some spreadsheets split at semicolons and tabs, which could start a formula mid-cell. */
    size_t plain = strcspn(text, ",\"\r\n;\t");
    bool quoted = text[plain];
    bool guarded = looks_like_formula(text);
    if (!quoted && !guarded && plain <= sizeof writer->buffer) {
        memcpy(room_for(writer, plain), text, plain);
        writer->used += plain;
        return;
    }
    if (quoted)
        put_byte(writer, '"');
    if (guarded)
        put_byte(writer, '\'');
    for (; *text; text++) {
        if (*text == '"')
            put_byte(writer, '"');
        put_byte(writer, *text);
    }
    if (quoted)
        put_byte(writer, '"');
}

void csv_put_number(csv_writer *writer, double value, hst_dtype dtype)
{
    begin_cell(writer, !isnan(value));
    if (!isnan(value)) {
        size_t length = hst_number_format(value, dtype, room_for(writer, HST_NUMBER_SIZE));
        writer->used += length;
    }
}

hst_status csv_end_row(csv_writer *writer)
{
    /* Most readers would skip a blank line, and the rows would shift. */
    if (writer->cells_in_row == 1 && !writer->row_has_text) {
        put_byte(writer, '"');
        put_byte(writer, '"');
    }
    put_byte(writer, '\n');
    writer->cells_in_row = 0;
    writer->row_has_text = false;
    return writer->status;
}

hst_status csv_print(hst_status (*put_rows)(const void *context, csv_writer *writer),
                     const void *context, hst_error *error)
{
    output out = {0};
    csv_writer writer = {.out = &out, .error = error};
    hst_status status = output_open(&out, NULL, error);
    if (status == HST_OK)
        status = put_rows(context, &writer);
    if (status == HST_OK)
        status = csv_flush(&writer);
    if (status == HST_OK)
        status = output_commit(&out, error);
    output_close(&out);
    return status;
}
