#include "estimate/memory/method.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "estimate/memory/portable/local_whittle.h"

#include <inttypes.h>

enum { MIN_BANDWIDTH = 3 };

static const hst_method automatic = {"auto", .bandwidth_power = 1};
static const hst_method whittle = {"whittle", 1, .assumes_noise = true};
static const hst_method local_whittle = {"lw", .bandwidth_power = HST_LOCAL_BANDWIDTH_POWER};

static const hst_method *const methods[] = {
    [HST_ESTIMATOR_WHITTLE] = &whittle,
    [HST_ESTIMATOR_WHITTLE_NOISE] = &hst_method_whittle_noise,
    [HST_ESTIMATOR_ARFIMA] = &hst_method_arfima,
    [HST_ESTIMATOR_LW] = &local_whittle,
    [HST_ESTIMATOR_ELW] = &hst_method_elw,
    [HST_ESTIMATOR_GPH] = &hst_method_gph,
    [HST_ESTIMATOR_SPERIO] = &hst_method_sperio,
    [HST_ESTIMATOR_DFA] = &hst_method_dfa,
    [HST_ESTIMATOR_RS] = &hst_method_rs,
    [HST_ESTIMATOR_VARIOGRAM] = &hst_method_variogram,
    [HST_ESTIMATOR_AUTO] = &automatic,
};

const hst_method *hst_method_of(hst_estimator estimator)
{
    return (size_t)estimator < sizeof methods / sizeof methods[0] ? methods[estimator] : NULL;
}

const char *hst_estimator_name(hst_estimator method)
{
    const hst_method *found = hst_method_of(method);
    return found ? found->name : NULL;
}

static hst_status check_order(int32_t order, const char *part, hst_estimator method,
                              hst_error *error)
{
    if (order != 0 && method != HST_ESTIMATOR_ARFIMA)
        return HST_FAIL(error, HST_INVALID, "an %s order is for arfima, not for %s", part,
                        hst_estimator_name(method));
    if (order < 0 || order > HST_ESTIMATE_MAX_ORDER)
        return HST_FAIL(error, HST_INVALID, "the %s order is %d; it must be from 0 to %d", part,
                        order, HST_ESTIMATE_MAX_ORDER);
    return HST_OK;
}

hst_status hst_estimate_options_check(const hst_estimate_options *options, hst_error *error)
{
    const hst_method *method = hst_method_of(options->method);
    if (!method)
        return HST_FAIL(error, HST_INVALID, "the method is %d, which is no hst_estimator",
                        (int)options->method);
    if (options->bandwidth != 0 && (method->bandwidth_power == 0 || method->bandwidth_power == 1))
        return HST_FAIL(error, HST_INVALID,
                        "a bandwidth is for lw, elw, gph and sperio, not for %s", method->name);
    if (options->bandwidth != 0 && options->bandwidth < MIN_BANDWIDTH)
        return HST_FAIL(error, HST_INVALID, "the bandwidth is %" PRId64 "; it must be at least %d",
                        options->bandwidth, MIN_BANDWIDTH);
    if (options->increments && options->no_increments)
        return HST_FAIL(error, HST_INVALID, "give only one of increments and no_increments");
    for (size_t i = 0; i < HST_COUNT(options->reserved); i++)
        if (options->reserved[i])
            return HST_FAIL(error, HST_UNSUPPORTED, "hst_estimate_options sets a reserved member");
    HST_TRY(check_order(options->ar_order, "AR", options->method, error));
    return check_order(options->ma_order, "MA", options->method, error);
}

hst_status hst_tables_allocate(size_t bytes, int64_t count, void **tables, hst_error *error)
{
    *tables = hst_allocate(count + hst_divide_up((int64_t)bytes, sizeof(double)), sizeof(double));
    return *tables ? HST_OK : HST_FAIL_MEMORY(error, "the estimator's tables");
}
