/* Where a GPU keeps the tables and arrays of a fitter, in doubles from the start of each block.
 *
 * Tables for a full row are made once a run. A series with gaps has a length that only the kernel
 * knows, so its team makes the same tables in its own room. */
#ifndef HST_ESTIMATE_GPU_PORTABLE_FITTER_ROOM_H
#define HST_ESTIMATE_GPU_PORTABLE_FITTER_ROOM_H

#include "estimate/gpu/portable/launch.h"
#include "estimate/memory/portable/fgn_fit.h"
#include "numeric/portable/team_sizes.h"

/* The tables for one length. The convolution's spectrum is first. */
typedef struct hst_tables_layout {
    int64_t chirp;
    int64_t low_logs;
    int64_t fit;
    int64_t nodes;
    int64_t rows;
    int64_t end;
} hst_tables_layout;

TEAM_INLINE hst_tables_layout hst_tables_layout_of(const hst_team_launch *launch, int64_t slots)
{
    int64_t frequencies = launch->padded / 2;
    hst_tables_layout at;
    at.chirp = 2 * launch->fourier_size;
    at.low_logs = at.chirp + 2 * launch->padded;
    at.fit = at.low_logs + launch->padded;
    at.nodes = at.fit + HST_FIT_TABLES * frequencies;
    at.rows =
        at.nodes + (int64_t)(sizeof(hst_whittle_nodes) / sizeof(double) / HST_LINE + 1) * HST_LINE;
    at.end = launch->fits_fgn ? at.rows + slots * frequencies : at.fit;
    return at;
}

/* The common room starts with the twiddles. Then come two such tables, if any. */
TEAM_INLINE int64_t hst_common_tables(const hst_team_launch *launch, int64_t shorter)
{
    int64_t each = launch->common_length ? hst_tables_layout_of(launch, HST_WHITTLE_NODES).end : 0;
    return launch->fourier_size / 2 + shorter * each;
}

/* A fitter's own arrays. Its values are first. */
typedef struct hst_fitter_layout {
    int64_t terms;
    int64_t power;
    int64_t volatility;
    int64_t fit;
    int64_t tables;
    int64_t end;
} hst_fitter_layout;

TEAM_INLINE hst_fitter_layout hst_fitter_layout_of(const hst_team_launch *launch)
{
    hst_fitter_layout at;
    at.terms = launch->padded;
    at.power = at.terms + launch->padded;
    at.volatility = at.power + launch->padded / 2;
    at.fit = at.volatility + HST_MAX_OCTAVES;
    at.tables = at.fit + (launch->fits_fgn ? 3 * launch->padded / 2 : 0);
    at.end =
        at.tables + (launch->own_slots ? hst_tables_layout_of(launch, launch->own_slots).end : 0);
    return at;
}

/* A team's room starts with the transform's work and the scratch, which its fitters share. Then
 * come the fitters, and then the measure's own arrays. */
TEAM_INLINE int64_t hst_fitter_room(const hst_team_launch *launch, int64_t fitter)
{
    return 2 * launch->fourier_size + 2 * launch->padded +
           fitter * hst_fitter_layout_of(launch).end;
}

/* For each of the two lengths, the blocks that make the common tables. */
enum { HST_FOURIER_BLOCK, HST_FIT_BLOCK, HST_FIRST_ROW_BLOCK };
enum { HST_TABLE_BLOCKS = HST_FIRST_ROW_BLOCK + HST_WHITTLE_NODES };

#endif
