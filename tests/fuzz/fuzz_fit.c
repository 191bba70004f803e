/* An input is a saved fit. It is paired with a small table, saved and read again. */
#include "harness.h"

#include <hurstle/fit.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void check_same_orders(const hst_fit_contents *fit, const hst_fit_contents *again)
{
    REQUIRE(fit->series > 0 && fit->series == again->series);
    REQUIRE(fit->log == again->log && fit->missing == again->missing);
    REQUIRE(fit->refit_every == again->refit_every);
    for (int64_t i = 0; i < fit->series * (fit->refit_every ? fit->searches : 1); i++) {
        const hst_fit_order *a = &fit->orders[i];
        const hst_fit_order *b = &again->orders[i];
        REQUIRE(is_same_number(a->d, b->d) && !isinf(a->d));
        REQUIRE(isnan(a->d) || (a->span == b->span && a->expanding == b->expanding &&
                                a->whole_first == b->whole_first));
    }
}

static void check_round_trip(const hst_fit *fit)
{
    hst_error error = {0};
    char *text = NULL;
    HST_SCOPED(fit) again = NULL;
    REQUIRE_OK(hst_fit_format(fit, &text, &error), &error);
    REQUIRE_OK(hst_fit_parse(text, strlen(text), "the copy", &again, &error), &error);
    check_same_orders(hst_fit_describe(fit), hst_fit_describe(again));
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static double values[] = {1, 4, 2, 5, 3, 6};
    static char device; /* which pairing never uses */
    const hst_table table = {sizeof table, hst_array_matrix(values, NULL, HST_F64, 3, 2),
                             .names = (const char *[]){"a", "B", "\xc3\xa9"}};
    const hst_panel_options options = {sizeof options, .device = (hst_device *)&device};
    hst_error error = {0};
    HST_SCOPED(panel) panel = NULL;
    HST_SCOPED(fit) fit = NULL;
    HST_SCOPED(fit) selected = NULL;
    if (!is_accepted(hst_fit_parse((const char *)data, size, "a fit", &fit, &error), HST_INVALID,
                     &error))
        return 0;
    check_round_trip(fit);
    REQUIRE_OK(hst_panel_create(&table, &panel, NULL, &error), &error);
    if (is_accepted(hst_fit_select(fit, panel, &options, &selected, &error), HST_INVALID, &error))
        check_round_trip(selected);
    return 0;
}
