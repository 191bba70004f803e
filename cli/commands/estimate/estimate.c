#include "commands/estimate/estimate.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "commands/commands.h"
#include "support/arguments.h"
#include "support/compute.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct estimate_command {
    int method;
    uint64_t ar_order;
    uint64_t ma_order;
    const char *plot;
    bool as_json;
    compute where;
    estimates found;
} estimate_command;

static hst_status read_order(const char *flag_name, uint64_t given, int32_t *order,
                             hst_error *error)
{
    if (given > HST_ESTIMATE_MAX_ORDER)
        return HST_FAIL(error, HST_INVALID, "%s is %" PRIu64 "; it must be from 0 to %d", flag_name,
                        given, HST_ESTIMATE_MAX_ORDER);
    *order = (int32_t)given;
    return HST_OK;
}

static hst_status check_flags(estimate_command *run, const char *path, hst_error *error)
{
    hst_estimate_options *options = &run->found.options;
    options->method = (hst_estimator)run->method;
    if (options->increments && options->no_increments)
        return HST_FAIL(error, HST_INVALID, "give only one of --increments and --no-increments");
    HST_TRY(read_order("--ar", run->ar_order, &options->ar_order, error));
    HST_TRY(read_order("--ma", run->ma_order, &options->ma_order, error));
    if (run->plot && strcmp(run->plot, "-") == 0)
        return HST_FAIL(error, HST_INVALID, "--plot needs a file: standard output has the results");
    if (run->plot && output_replaces(run->plot, path))
        return HST_FAIL(error, HST_INVALID, "--plot %s would replace the input", run->plot);
    /* A call with no series checks the options before the file is read. */
    hst_array nothing = hst_array_matrix(NULL, NULL, HST_F64, 0, 0);
    return hst_estimate_run(options, &nothing, NULL, NULL, error);
}

static hst_status estimate_series(estimate_command *run, hst_error *error)
{
    estimates *found = &run->found;
    dataset *data = &found->data;
    int64_t drawn = run->plot ? hst_min(data->series_count, MAX_CURVES) : 0;
    found->results = hst_zeroed(data->series_count, sizeof *found->results, "the results", error);
    found->curves = hst_zeroed(drawn, sizeof *found->curves, "the plot", error);
    if (!found->results || !found->curves)
        return HST_OUT_OF_MEMORY;
    const hst_estimate_options *options = &found->options;
    hst_status status = hst_panel_estimate(options, data->from.panel, &data->options,
                                           found->results, found->curves, drawn, NULL, error);
    return dataset_tell(data, &run->where, hst_estimator_name(options->method),
                        options->bandwidth > 0                      ? "lower --bandwidth"
                        : options->ar_order + options->ma_order > 0 ? "lower --ar or --ma"
                                                                    : NULL,
                        status, error);
}

static hst_status estimate_file(estimate_command *run, const word_list *operands, hst_error *error)
{
    if (operands->count == 0)
        return HST_FAIL(error, HST_INVALID,
                        "give the file to estimate from, or - for standard input");
    HST_TRY(check_flags(run, operands->words[0], error));
    HST_TRY(compute_open_cpu(&run->where, "estimate", error));
    HST_TRY(dataset_load(&run->found.data, operands->words[0], &run->where, error));
    HST_TRY(estimate_series(run, error));
    if (run->plot)
        HST_TRY(estimates_plot(&run->found, run->plot, error));
    if (!run->as_json)
        return estimates_print_csv(&run->found, error);
    estimates_print_json(&run->found);
    return HST_OK;
}

hst_status command_estimate(char **argv, hst_error *error)
{
    estimate_command run = {.method = HST_ESTIMATOR_AUTO,
                            .found.options.size = sizeof(hst_estimate_options)};
    const flag flags[] = {
        {"--method", "whittle|whittle-noise|arfima|lw|elw|gph|sperio|dfa|rs|variogram|auto",
         "the estimator (default: auto)", .choice = &run.method},
        {"--increments", NULL, "estimate from the differences, as for a path",
         .given = &run.found.options.increments},
        {"--no-increments", NULL, "estimate from the values, even if they look like a path",
         .given = &run.found.options.no_increments},
        {"--bandwidth", "M", "frequencies for lw, elw (default: n^0.65), gph and sperio (n^0.5)",
         .count = &run.found.options.bandwidth},
        {"--ar", "P", "autoregressive terms for arfima, up to 8 (default: 0)",
         .index = &run.ar_order},
        {"--ma", "Q", "moving-average terms for arfima, up to 8 (default: 0)",
         .index = &run.ma_order},
        {"--plot", "FILE.svg", "draw what was fitted", .text = &run.plot},
        {"--json", NULL, "print JSON, not CSV", .given = &run.as_json},
        DATASET_FLAGS(&run.found.data),
        COMPUTE_FLAGS(&run.where),
    };
    const option_spec spec = {
        .command = "estimate",
        .usage = "FILE [FLAGS]",
        .description =
            "Estimates the memory d of each series in a CSV or NPY file, and its Hurst\n"
            "exponent, d + 1/2. For a path, such as a price with --log, they are those of its\n"
            "increments.",
        .flags = flags,
        .flag_count = HST_COUNT(flags),
        .max_operands = 1,
    };
    word_list operands = {0};
    bool helped = false;
    compute_start(&run.where);
    hst_status status = arguments_parse(&spec, argv, &operands, &helped, error);
    if (status == HST_OK && !helped)
        status = estimate_file(&run, &operands, error);
    free(run.found.curves);
    free(run.found.results);
    dataset_free(&run.found.data);
    word_list_free(&operands);
    return status;
}
