/* Either test, on a caller's series. */
#ifndef HST_ESTIMATE_UNITROOT_PORTABLE_TEST_H
#define HST_ESTIMATE_UNITROOT_PORTABLE_TEST_H

#include "estimate/unitroot/portable/adf.h"
#include "estimate/unitroot/portable/kpss.h"

/* The doubles that a test of a row needs. */
TEAM_INLINE int64_t hst_test_room(const hst_unitroot_options *options, int64_t length)
{
    if (options->test == HST_UNITROOT_KPSS)
        return length;
    return length + hst_design_room(length, hst_adf_max_lags(options, length));
}

TEAM_INLINE hst_unitroot_result hst_test_row(hst_team team, const hst_unitroot_options *options,
                                             hst_row row, GLOBAL double *room)
{
    hst_sample sample;
    hst_series_status status = hst_sample_read(team, row, room, &sample);
    if (status != HST_SERIES_OK)
        return hst_untested(status);
    if (options->test == HST_UNITROOT_KPSS)
        return hst_kpss(team, options, &sample, room);
    hst_design design;
    hst_design_place(team, row.length, hst_adf_max_lags(options, row.length), room + row.length,
                     &design);
    return hst_adf(options, &sample, &design);
}

#endif
