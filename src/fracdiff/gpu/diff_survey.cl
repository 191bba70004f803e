/* The two steps that open a round. */
#include "fracdiff/gpu/round.clh"

/* A block a group. */
KERNEL(THREADS, 1)
void diff_survey(GLOBAL const real *RESTRICT in, hst_diff_layout layout, uint32_t first_piece,
                 uint32_t group_count, int round, GLOBAL const round_state *RESTRICT states,
                 GLOBAL group_survey *RESTRICT groups)
{
    STATIC_SHARED uint32_t found[3];
    uint32_t member = BLOCK / group_count;
    uint32_t ceiling = next_ceiling(states + member, round);
    piece own = piece_locate(layout, 0, 0, first_piece + member);
    int start = (int)(BLOCK % group_count) * GROUP + THREAD;
    uint32_t top = 0;
    int first = FAR;
    int last = -FAR;
    UNROLL
    for (int index = start; index < start + GROUP; index += THREADS) {
        bool inside = is_between(index, own.low, own.high);
        uint32_t size = size_of(inside ? in[own.in + index] : 0);
        if (size < ceiling) {
            top = max(top, size);
        } else if (inside) {
            first = min(first, index);
            last = index;
        }
    }
    if (THREAD < 3)
        found[THREAD] = 0;
    BARRIER();
    raise_shared(found, top);
    raise_shared(found + 1, FAR - first);
    raise_shared(found + 2, FAR + last);
    BARRIER();
    if (THREAD == 0) {
        group_survey survey = {found[0], FAR - (int)found[1], (int)found[2] - FAR, -FAR};
        groups[BLOCK] = survey;
    }
}

/* A block a piece. It links the groups, and sets `any_work` if the round has a result to write. */
KERNEL(THREADS, 1)
void diff_link(hst_diff_layout layout, uint32_t first_piece, uint32_t group_count, int round,
               GLOBAL round_state *RESTRICT states, GLOBAL group_survey *RESTRICT groups,
               GLOBAL int *RESTRICT any_work)
{
    STATIC_SHARED int lasts[THREADS];
    STATIC_SHARED uint32_t found[3];
    piece own = piece_locate(layout, 0, 0, first_piece + BLOCK);
    groups += (int64_t)BLOCK * group_count;
    int share = ((int)group_count + THREADS - 1) / THREADS;
    int end = min((THREAD + 1) * share, (int)group_count);
    uint32_t top = 0;
    int before = -FAR;
    for (int g = THREAD * share; g < end; g++) {
        top = max(top, groups[g].top);
        before = max(before, groups[g].last);
    }
    lasts[THREAD] = before;
    if (THREAD < 3)
        found[THREAD] = 0;
    BARRIER();
    before = -FAR;
    for (int other = 0; other < THREAD; other++)
        before = max(before, lasts[other]);
    uint32_t has_work = round == 0;
    for (int g = THREAD * share; g < end; g++) {
        int from = max(max(g * GROUP, own.from), before + (int)layout.window);
        has_work |= from < min(min((g + 1) * GROUP, own.high), groups[g].first);
        groups[g].before = before;
        before = max(before, groups[g].last);
    }
    raise_shared(found, top);
    raise_shared(found + 1, has_work);
    raise_shared(found + 2, before != -FAR);
    BARRIER();
    if (THREAD == 0) {
        round_state state = {found[1] ? next_ceiling(states + BLOCK, round) : 0, found[0],
                             found[2]};
        states[BLOCK] = state;
        if (found[1])
            atomic_max(any_work, round);
    }
}
