/* The flags that say how to read a file of series. Zero leaves everything to the file. */
#ifndef HURSTLE_CLI_CSV_READING_H
#define HURSTLE_CLI_CSV_READING_H

#include "support/arguments.h"

/* These follow the choices of their flags. */
typedef enum decimal_mark { MARK_AUTO, MARK_POINT, MARK_COMMA } decimal_mark;
enum { HEADER_AUTO, HEADER_YES, HEADER_NO };

typedef struct reading {
    word_list columns;
    const char *date_column;
    const char *key_column;
    const char *history_key; /* serves as that, if the file has such a column */
    bool stacks;
    int row_order;  /* as hst_row_order */
    int date_order; /* as hst_date_order */
    int delimiter;  /* 1 more than its position in READING_DELIMITERS */
    int decimal;
    word_list missing_markers;
    int header;
    uint64_t skipped_lines;
    int64_t last_line;
    const char *encoding;
} reading;

#define READING_DELIMITERS ",;\t| "

/* Rows for a command's table of flags. */
// clang-format off
#define READING_FLAGS(r)                                                                        \
    {"--column", "NAME ...", "names, or positions from 1 (default: all but the date and text)", \
     .list = &(r)->columns},                                                                    \
    {"--date-column", "NAME", "the column of dates or times, or none",                          \
     .text = &(r)->date_column},                                                                \
    {"--by", "NAME", "split the rows into series by this column, such as a ticker; or none",    \
     .text = &(r)->key_column},                                                                 \
    {"--stack", NULL, "read rows of years and columns of months or quarters as one series",     \
     .given = &(r)->stacks},                                                                    \
    {"--row-order", "auto|oldest-first|newest-first|sort",                                      \
     "how the file's rows run; sort orders them by date", .choice = &(r)->row_order},           \
    {"--date-order", "auto|ymd|dmy|mdy", "how to read 01/02/03", .choice = &(r)->date_order},   \
    {"--delimiter", "auto|comma|semicolon|tab|bar|space", "what separates the cells",           \
     .choice = &(r)->delimiter},                                                                \
    {"--decimal", "auto|point|comma", "the decimal mark", .choice = &(r)->decimal},             \
    {"--na", "TEXT ...", "more marks of a missing value; none if numbers like -999 are data",   \
     .list = &(r)->missing_markers},                                                            \
    {"--header", "auto|yes|no", "whether the first line that is read has the names",            \
     .choice = &(r)->header},                                                                   \
    {"--skip-rows", "N", "pass over the first N lines", .index = &(r)->skipped_lines},          \
    {"--last-line", "N", "read no further than line N", .count = &(r)->last_line},              \
    {"--encoding", "NAME", "as iconv names it (default: UTF-8)", .text = &(r)->encoding}
// clang-format on

static inline void reading_free(reading *how)
{
    word_list_free(&how->missing_markers);
    word_list_free(&how->columns);
}

#endif
