/* A unit-root test of each row. */
#include "estimate/gpu/rows.clh"

#include "estimate/unitroot/portable/test.h"

TEAM_KERNEL void measure_rows(hst_team_launch launch, GLOBAL double *scratch,
                              GLOBAL const float *in, GLOBAL float *out)
{
    TEAM_SHARED(cells);
    hst_team team = team_of(cells);
    hst_unitroot_options options = {(int)launch.method, (int)launch.regression,
                                    (int)launch.lag_rule, launch.span};
    for (int64_t series; (series = take_series(team, scratch)) < launch.series;) {
        hst_unitroot_result result =
            hst_test_row(team, &options, row_at(&launch, in, series), team_room(&launch, scratch));
        double fields[HST_UNITROOT_FIELDS];
        hst_unitroot_pack(&result, fields);
        write_fields(team, &launch, out, series, fields, HST_UNITROOT_FIELDS);
    }
}
