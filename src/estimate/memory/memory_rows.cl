/* Whittle's, local Whittle's or the automatic estimate from each row. */
#include "estimate/gpu/fitter.clh"

#include "estimate/memory/portable/memory.h"

INLINE hst_estimate_options options_of(const hst_team_launch *launch)
{
    hst_estimate_options options = {(int)launch->method, launch->increments != 0,
                                    launch->no_increments != 0, launch->span};
    return options;
}

TEAM_HOOK hst_estimate_result hst_memory_run_method(hst_memory *memory, hst_fitter *fitter)
{
    hst_estimate_result result = hst_fitter_result(fitter);
    hst_fitter_estimate_locally(fitter, fitter->sample.frequencies, &result);
    return result;
}

TEAM_KERNEL void make_tables(hst_team_launch launch, GLOBAL double *scratch, int blocks,
                             int is_second)
{
    TEAM_SHARED(cells);
    hst_table_places places = {launch, common_room(scratch)};
    make_common_tables(team_of(cells), &places, options_of(&launch), BLOCK, blocks, is_second);
}

TEAM_KERNEL void measure_rows(hst_team_launch launch, GLOBAL double *scratch,
                              GLOBAL const float *in, GLOBAL float *out)
{
    TEAM_SHARED(cells);
    hst_team team = team_of(cells);
    hst_table_places places = {launch, common_room(scratch)};
    GLOBAL double *room = team_room(&launch, scratch);
    hst_memory memory;
    memory.options = options_of(&launch);
    memory.assumes_noise = launch.fits_fgn;
    memory.series.values = room + hst_fitter_room(&launch, 2);
    memory.cycles = (GLOBAL hst_cycle *)(memory.series.values + launch.padded);
    for (int increments = 0; increments < 2; increments++) {
        hst_estimate_options options = memory.options;
        options.method = launch.fits_fgn ? HST_ESTIMATOR_WHITTLE : HST_ESTIMATOR_LW;
        options.increments = increments;
        memory.named[increments] = &memory.fits[increments].fitter;
        memory.fits[increments].whittle.length = 0;
        fitter_start(team, &places, room, increments, options, memory.named[increments]);
    }
    for (int64_t series; (series = take_series(team, scratch)) < launch.series;) {
        hst_estimate_result result = hst_memory_estimate(&memory, row_at(&launch, in, series));
        double fields[HST_ESTIMATE_FIELDS];
        hst_estimate_pack(&result, fields);
        write_fields(team, &launch, out, series, fields, HST_ESTIMATE_FIELDS);
    }
}
