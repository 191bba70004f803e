#include "features/yield.h"

#include "base/text.h"

#include <inttypes.h>

#define TOO_SHORT "the window is %" PRId64 " values and the series has only %" PRId64

void hst_yield_count(hst_yield *yield, hst_missing rule, hst_run values, hst_run results)
{
    /* The last results are the likeliest to be there. */
    for (int64_t i = results.count - 1; i >= 0 && !yield->has_result; i--)
        yield->has_result = !isnan(hst_run_get(results, i));
    for (int64_t i = 0; i < values.count && !yield->has_result; i++) {
        bool is_present = !isnan(hst_run_get(values, i));
        yield->has_value |= is_present;
        yield->steps += rule == HST_MISSING_PROPAGATE || is_present ||
                        (rule == HST_MISSING_FFILL && yield->has_value);
    }
}

hst_status hst_refuse_short(const hst_call *call, int64_t span, int64_t steps)
{
    return HST_REFUSE(&call->to, hst_about(HST_CODE_SHORTER_THAN_WINDOW, -1, -1, (double)steps),
                      TOO_SHORT, span, steps);
}

hst_status hst_yield_judge(hst_call *call, int64_t series, const hst_fit_order *order,
                           hst_yield yield)
{
    call->verdict.tried++;
    if (yield.has_result)
        return HST_OK;
    bool is_short = yield.steps < hst_steps_needed(&call->options, order);
    /* Unless gaps propagate, its values all come before the rows, or before its first order. */
    if (!yield.has_value || (!is_short && call->options.missing != HST_MISSING_PROPAGATE))
        return hst_call_fail_series(
            call, hst_about(HST_CODE_NO_VALUES, series, -1, 0),
            yield.has_value ? "no values in the rows that could have results" : "no values");
    char cause[HST_CAUSE_SIZE];
    if (is_short)
        hst_format(cause, sizeof cause, TOO_SHORT, order->span, yield.steps);
    else
        hst_format(cause, sizeof cause,
                   "no results, as a value is missing from every window of %" PRId64, order->span);
    hst_code code = is_short ? HST_CODE_SHORTER_THAN_WINDOW : HST_CODE_GAP_IN_EVERY_WINDOW;
    return hst_call_fail_series(call, hst_about(code, series, -1, (double)yield.steps), cause);
}
