/* From a panel of prices to features and back. A fit holds an order of differencing for each
 * series: create it or search for it, save or load it, and transform or invert with it.
 * docs/features.md has the rules and an example.
 *
 * Every call takes its device in the options, and is ordered after earlier work on `stream`. A fit
 * never changes, so several threads may use it at once. */
#ifndef HURSTLE_FIT_H
#define HURSTLE_FIT_H

#include <hurstle/diff.h>
#include <hurstle/estimate.h>
#include <hurstle/order.h>
#include <hurstle/table.h>

HST_BEGIN_DECLS

/* How a call treats a panel. NULL gives every default. */
typedef struct hst_panel_options {
    size_t size;        /* sizeof(hst_panel_options) */
    hst_device *device; /* NULL is the CPU */
    hst_report *report; /* gets the diagnostics; may be NULL */
    bool log;           /* take logarithms first. With a fit, its own setting holds, and this only
                           checks that it has one */
    bool has_missing;   /* otherwise it is the fit's rule, or skip; but propagate for an array
                           or a live filter */
    hst_missing missing;
    hst_warmup warmup;
    bool drops_warmup; /* the features are, or were, without the steps of hst_fit_warmup */
    hst_diff_method method;

    const hst_panel *history; /* earlier levels, paired by name and lined up by time */
    bool has_start; /* the panel starts at the history's step `start`, whatever the times */
    int64_t start;
    bool must_follow; /* the history is ignored unless times show that the panel comes next */

    bool needs_all;       /* a series that the fit lacks, or that a search finds no order for, is
                             refused, not left NaN with a warning */
    bool history_chooses; /* a series that the history lacks is left NaN with a note, not refused */
    bool allows_empty;    /* it is no refusal if no series has a result */
    bool allows_short;    /* nor if the panel has fewer steps than a window */
    bool omits_notes; /* the report gets only warnings and refusals, which saves a text a series */

    /* Called now and then on the calling thread, with the share that is done. False cancels the
     * call, which gives HST_CANCELLED. */
    bool (*progress)(void *context, double done);
    void *context;
} hst_panel_options;

/* The members of hst_diff_options that belong to one series. */
typedef struct hst_fit_order {
    double d; /* NaN for a series without an order */
    double threshold;
    int64_t window; /* a fit turns a threshold into the window that it gives */
    bool expanding;
    bool whole_first;
    int64_t span; /* filled in by the fit: the values that a result depends on; 0 if expanding */
} hst_fit_order;

/* All that a fit holds. */
typedef struct hst_fit_contents {
    size_t size;              /* sizeof(hst_fit_contents) */
    int64_t series;           /* 0 for one order that serves every series of any panel */
    const char *const *names; /* or NULL, to pair by position */
    /* One for each series. With `refit_every`, one for each series and search, searches fastest:
     * each holds from the step after its search's last, until the next one does. */
    const hst_fit_order *orders;
    bool log;
    bool has_missing;
    hst_missing missing;

    int64_t searches; /* 0 if the orders were given; over 1 only with `refit_every` */
    int64_t refit_every;
    hst_criterion criterion;
    const hst_order_result *findings; /* as `orders`; may be NULL */
    const char *const *fitted_until;  /* each search's last time; it or an entry may be NULL */
    const int64_t *fitted_rows;       /* the steps that each saw; needed with `refit_every` */
} hst_fit_contents;

typedef struct hst_fit hst_fit;

/* Makes a fit of a copy of `contents`. The caller frees it, as those of the next four calls. */
HST_API hst_status hst_fit_create(const hst_fit_contents *contents, hst_fit **fit,
                                  hst_error *error);

typedef struct hst_search_options {
    size_t size;        /* sizeof(hst_search_options) */
    bool has_criterion; /* otherwise it is HST_CRITERION_ADF_MEMORY */
    hst_criterion criterion;
    int64_t window;    /* as in hst_order_options */
    const char *until; /* the search sees no later step: a date, or a count of steps; may be NULL */
    /* Walk forward: search again after each so many steps, from `until` or else from that many. The
     * window is then the same throughout: by default a quarter of the first search's steps, from
     * 50 to 500. */
    int64_t refit_every;
    bool has_fallback; /* a series for which no order is found gets `fallback` */
    double fallback;
    hst_order_curve *curves; /* gets the last search's curves for the first `curve_count` series */
    int64_t curve_count;
} hst_search_options;

/* Finds each series' least stationary order. One that has none gets a status in the findings and a
 * warning, and does not stop the others. */
HST_API hst_status hst_fit_search(const hst_search_options *search, const hst_panel *panel,
                                  const hst_panel_options *options, hst_stream *stream,
                                  hst_fit **fit, hst_error *error);

/* Reads a fit from its file, or from `size` bytes of its JSON that messages call `name`. */
HST_API hst_status hst_fit_load(const char *path, hst_fit **fit, hst_error *error);
HST_API hst_status hst_fit_parse(const char *text, size_t size, const char *name, hst_fit **fit,
                                 hst_error *error);

/* Makes a fit that has the panel's series, in its order, each with its order in `fit`. */
HST_API hst_status hst_fit_select(const hst_fit *fit, const hst_panel *panel,
                                  const hst_panel_options *options, hst_fit **selected,
                                  hst_error *error);

/* Writes the JSON to a file, complete or not at all, or to new text that the caller gives to
 * free(). A fit with one order for every series must first be given some by hst_fit_select. */
HST_API hst_status hst_fit_save(const hst_fit *fit, const char *path, hst_error *error);
HST_API hst_status hst_fit_format(const hst_fit *fit, char **text, hst_error *error);

/* The fit's own contents, valid until it is freed. */
HST_API const hst_fit_contents *hst_fit_describe(const hst_fit *fit);

/* Accepts NULL. Work that is already queued still completes. */
HST_API void hst_fit_free(hst_fit *fit);

/* Differences each series by its order. A series without a result is NaN, with a warning.
 *
 * out      of the table's type, and shaped as hst_table's `is_wide` says. If the rows need no
 *          arranging, or it is wide, it may be shorter along time, and gets the last results
 * history  in the options, must end before the panel starts; the warm-up then lies in it
 * stream   rows that need no arranging, with no refits, and no history unless it is beside them on
 *          a GPU, stay where they lie and are queued as hst_diff_run queues them. Results that are
 *          queued, or on a GPU, get no warnings. Any other panel passes through the host, and the
 *          call blocks */
HST_API hst_status hst_fit_transform(const hst_fit *fit, const hst_panel *panel,
                                     const hst_panel_options *options, const hst_array *out,
                                     hst_stream *stream, hst_error *error);

/* Turns a panel of differences back into levels, in `out`, which is as for hst_fit_transform. It
 * needs the options' history, unless the warm-up is partial. Blocking. Arrays that are all on the
 * options' GPU, and need no arranging, are inverted there. */
HST_API hst_status hst_fit_invert(const hst_fit *fit, const hst_panel *panel,
                                  const hst_panel_options *options, const hst_array *out,
                                  hst_stream *stream, hst_error *error);

/* Finds the warm-up, to drop it from the results.
 *
 * steps  gets how many come before any series has a result. In an array gaps do not lengthen it
 * rows   NULL, or a flag for each row of the table: set for those before their key's first result
 */
HST_API hst_status hst_fit_warmup(const hst_fit *fit, const hst_panel *panel,
                                  const hst_panel_options *options, int64_t *steps, bool *rows,
                                  hst_error *error);

/* Finds the rows that are worth keeping as a history that later ones must follow. `rows` has a flag
 * for each of the table's: set for those that a later result may depend on, and for enough to show
 * the usual gap between times. Without times none is set. */
HST_API hst_status hst_fit_mark_history(const hst_fit *fit, const hst_panel *panel, bool *rows,
                                        hst_error *error);

/* hst_estimate_run and hst_unitroot_run on a panel's series, with diagnostics. The options' `log`
 * and rule for missing values, skip or propagate, replace those of `how`. `curves` may be NULL; it
 * gets those of the first `curve_count` series. */
HST_API hst_status hst_panel_estimate(const hst_estimate_options *how, const hst_panel *panel,
                                      const hst_panel_options *options,
                                      hst_estimate_result *results, hst_estimate_curve *curves,
                                      int64_t curve_count, hst_stream *stream, hst_error *error);
HST_API hst_status hst_panel_unitroot(const hst_unitroot_options *how, const hst_panel *panel,
                                      const hst_panel_options *options,
                                      hst_unitroot_result *results, hst_stream *stream,
                                      hst_error *error);

/* The live filter: differences series as their values arrive, each by its latest order. One thread
 * at a time may use it. */
typedef struct hst_fit_filter hst_fit_filter;

/* Starts a filter, which the caller frees. The fit and the options' report must outlive it.
 *
 * series  the fit's own count, unless one order serves all
 * length  the steps that each will get, or 0 for no end; an expanding window needs it */
HST_API hst_status hst_fit_filter_create(const hst_fit *fit, const hst_panel_options *options,
                                         hst_dtype dtype, int64_t series, int64_t length,
                                         hst_fit_filter **filter, hst_error *error);

/* Takes the next steps, as a host matrix (series, steps), and fills `out`, which has its shape or
 * is NULL to feed in a history. After any failure the filter is as it was. */
HST_API hst_status hst_fit_filter_push(hst_fit_filter *filter, const hst_array *in,
                                       const hst_array *out, hst_error *error);

/* The same for a panel in host memory, whose series pair with the fit's by name. One that it lacks
 * has a missing value at each step. */
HST_API hst_status hst_fit_filter_push_panel(hst_fit_filter *filter, const hst_panel *panel,
                                             const hst_array *out, hst_error *error);

/* For a filter with a length: ends the present series, with a warning for each that had no result,
 * and starts the next `series` of a table that is too large to hold. With 0 it ends the table, and
 * refuses if none had any. */
HST_API hst_status hst_fit_filter_next(hst_fit_filter *filter, int64_t series, hst_error *error);

/* The state, as for hst_diff_filter_save and hst_diff_filter_restore. `recent` has as many columns
 * as the longest span. */
HST_API hst_status hst_fit_filter_save(hst_fit_filter *filter, const hst_array *recent,
                                       int64_t *steps, hst_error *error);
HST_API hst_status hst_fit_filter_restore(hst_fit_filter *filter, const hst_array *recent,
                                          const int64_t *steps, hst_error *error);

/* Accepts NULL. */
HST_API void hst_fit_filter_free(hst_fit_filter *filter);

/* For HST_SCOPED. */
static inline void hst_fit_cleanup(hst_fit **fit)
{
    hst_fit_free(*fit);
}

static inline void hst_fit_filter_cleanup(hst_fit_filter **filter)
{
    hst_fit_filter_free(*filter);
}

HST_END_DECLS

#endif
