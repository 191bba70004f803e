/* The feature workflow through the public C interface alone, as one more front end to compare.
 *
 * Usage: workflow diff|undiff|estimate TABLE [KEYWORD=VALUE...]. A table is CSV without quotes. It
 * prints lines of cells with tabs between them, and the first cell says what each line is. */
#include <hurstle.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 16, MAX_ROWS = 4096, MAX_BYTES = 1 << 20 };

typedef struct csv {
    char text[MAX_BYTES];
    const char *cells[MAX_COLUMNS][MAX_ROWS];
    double values[MAX_COLUMNS][MAX_ROWS];
    const char *names[MAX_COLUMNS];
    hst_table table;
} csv;

static char **keywords;
static hst_report *report;
static hst_error error;

static const char *keyword(const char *name)
{
    for (char **word = keywords; *word; word++)
        if (strncmp(*word, name, strlen(name)) == 0 && (*word)[strlen(name)] == '=')
            return *word + strlen(name) + 1;
    return NULL;
}

static bool is(const char *name, const char *value)
{
    return keyword(name) && strcmp(keyword(name), value) == 0;
}

static double number(const char *name)
{
    return keyword(name) ? strtod(keyword(name), NULL) : 0;
}

/* Prints the diagnostics so far, and exits on a failure. */
static void check(hst_status status)
{
    const hst_diagnostic *item = NULL;
    for (int64_t i = 0; (item = hst_report_get(report, i)); i++)
        printf("diagnostic\t%s\t%d\t%lld\t%lld\t%.17g\t%s\n", hst_code_name(item->code),
               item->severity, (long long)item->series, (long long)item->row, item->value,
               item->cause);
    hst_report_clear(report);
    if (status == HST_OK)
        return;
    printf("refused\t%s\n", error.message);
    exit(0);
}

/* Gives the count of columns. */
static int split(const char *path, csv *file, hst_column *columns, int64_t *rows)
{
    FILE *in = fopen(path, "r");
    if (!in || fread(file->text, 1, MAX_BYTES - 1, in) == 0)
        exit(1);
    fclose(in);
    char *rest = file->text;
    int count = 0;
    for (char *line = strsep(&rest, "\n"); line; count++)
        columns[count] =
            (hst_column){strsep(&line, ","), HST_COLUMN_NUMBER, .texts = file->cells[count]};
    for (*rows = 0; rest && *rest; ++*rows) {
        char *line = strsep(&rest, "\n");
        for (int i = 0; i < count; i++) {
            char *end = NULL;
            const char *cell = file->cells[i][*rows] = strsep(&line, ",");
            double value = strtod(cell, &end);
            file->values[i][*rows] = *cell ? value : NAN;
            columns[i].type = *end ? HST_COLUMN_TEXT : columns[i].type;
        }
    }
    return count;
}

static hst_panel *read_panel(const char *path, csv *file)
{
    hst_column columns[MAX_COLUMNS];
    hst_role each[MAX_COLUMNS] = {HST_ROLE_AUTO};
    hst_roles roles = {.size = sizeof roles};
    int64_t rows = 0;
    int count = split(path, file, columns, &rows);
    for (int i = 0; i < count; i++)
        each[i] = is("by", columns[i].name) ? HST_ROLE_KEY : HST_ROLE_AUTO;
    check(hst_roles_find(columns, count, rows, each, &roles, &error));
    int series = 0;
    for (int i = 0; i < count; i++) {
        if (each[i] != HST_ROLE_SERIES)
            continue;
        memmove(file->values[series], file->values[i], sizeof *file->values);
        file->names[series++] = columns[i].name;
    }
    hst_table *table = &file->table;
    *table = (hst_table){sizeof *table, hst_array_matrix(file->values, NULL, HST_F64, series, rows),
                         file->names, .is_index = roles.is_index, .key_rule = roles.key_rule};
    table->values.strides[0] = MAX_ROWS;
    for (int part = 0; part < HST_TIME_PARTS; part++)
        if (roles.times[part] >= 0)
            table->times[part] = columns[roles.times[part]];
    if (roles.key >= 0)
        table->keys = columns[roles.key];
    hst_panel *panel = NULL;
    check(hst_panel_create(table, &panel, report, &error));
    return panel;
}

static hst_fit *find_fit(const hst_panel *panel, const hst_panel_options *options)
{
    hst_fit *fit = NULL;
    const hst_search_options search = {sizeof search,
                                       .criterion = HST_CRITERION_ADF,
                                       .has_criterion = is("criterion", "adf"),
                                       .window = (int64_t)number("window"),
                                       .until = keyword("fit_until"),
                                       .refit_every = (int64_t)number("refit_every")};
    const hst_fit_order order = {number("d"), .window = (int64_t)number("window"),
                                 .expanding = keyword("expanding"),
                                 .whole_first = keyword("whole_first")};
    const hst_fit_contents contents = {sizeof contents, .orders = &order, .log = options->log};
    if (keyword("fit"))
        check(hst_fit_load(keyword("fit"), &fit, &error));
    else if (is("d", "auto"))
        check(hst_fit_search(&search, panel, options, NULL, &fit, &error));
    else
        check(hst_fit_create(&contents, &fit, &error));
    return fit;
}

/* Prints a line for each series, with each result's row, its step from the end, and its value. */
static void transform(bool inverts, const hst_panel *panel, const hst_table *table,
                      const hst_panel_options *options)
{
    static double results[MAX_COLUMNS][MAX_ROWS];
    static bool is_dropped[MAX_ROWS];
    HST_SCOPED(fit) fit = find_fit(panel, options);
    hst_array out = table->values;
    out.data = results;
    int64_t warmup = 0;
    hst_panel_options quiet = *options;
    quiet.report = NULL;
    check((inverts ? hst_fit_invert : hst_fit_transform)(fit, panel, options, &out, NULL, &error));
    if (options->drops_warmup && !inverts)
        check(hst_fit_warmup(fit, panel, &quiet, &warmup, is_dropped, &error));
    const hst_panel_info *info = hst_panel_describe(panel);
    for (int64_t series = 0; series < info->series; series++) {
        char name[HST_TEXT_SIZE];
        printf("series\t%s\t%s", hst_panel_name(panel, series, name),
               table->names[series / info->keys]);
        for (int64_t step = 0; step < info->steps; step++) {
            int64_t row = hst_panel_row(panel, series, step);
            if (row >= 0 && !is_dropped[row])
                printf("\t%lld %lld %.17g", (long long)row, (long long)(step - info->steps),
                       results[series / info->keys][row]);
        }
        printf("\n");
    }
}

static void estimate(const hst_panel *panel, const hst_panel_options *options)
{
    hst_estimate_result results[MAX_COLUMNS];
    const hst_estimate_options how = {sizeof how, HST_ESTIMATOR_WHITTLE,
                                      .increments = is("increments", "True")};
    check(hst_panel_estimate(&how, panel, options, results, NULL, 0, NULL, &error));
    for (int64_t series = 0; series < hst_panel_describe(panel)->series; series++)
        printf("estimate\t%.17g\n", results[series].d);
}

int main(int count, char **words)
{
    static csv files[2];
    if (count < 3)
        return 1;
    keywords = words + 3;
    check(hst_report_create(&report, &error));
    hst_panel *history = keyword("history") ? read_panel(keyword("history"), &files[1]) : NULL;
    hst_panel *panel = read_panel(words[2], &files[0]);
    const hst_panel_options options = {
        sizeof options,
        .report = report,
        .log = keyword("log"),
        .has_missing = keyword("missing"),
        .missing = is("missing", "skip")    ? HST_MISSING_SKIP
                   : is("missing", "ffill") ? HST_MISSING_FFILL
                   : is("missing", "error") ? HST_MISSING_ERROR
                                            : HST_MISSING_PROPAGATE,
        .warmup = is("warmup", "partial") ? HST_WARMUP_PARTIAL : HST_WARMUP_DEFAULT,
        .drops_warmup = is("warmup", "drop"),
        .history = history,
    };
    if (strcmp(words[1], "estimate") == 0)
        estimate(panel, &options);
    else
        transform(strcmp(words[1], "undiff") == 0, panel, &files[0].table, &options);
    hst_panel_free(panel);
    hst_panel_free(history);
    hst_report_free(report);
    return 0;
}
