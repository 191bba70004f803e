/* What the inverse needs to know of each series before it starts: a block a series. */
#include "fracdiff/gpu/inverse.clh"

#define ITEMS 8

#define DIFFERENCE_AT(t) value_at(in, layout.in, t, layout.length)
#define KNOWN_AT(t) value_at(history, layout.history, layout.start + (t), layout.history_length)

/* Maxima. One of NO_POSITION less a position finds the least. */
#define FIRST_FINITE 0
#define FIRST_PRESENT 1
#define FIRST_OVERLAP 2
#define FIRST_ALONE 3
#define FIRST_KNOWN 4
#define LAST_OVERLAP 5
#define LEVELS 6
#define FINDINGS 7

INLINE int least(SHARED const uint32_t *found, int which, int length)
{
    return min(NO_POSITION - (int)found[which], length);
}

/* Looks at the differences, up to the first that is finite unless all are wanted. */
INLINE void scan_differences(SHARED uint32_t *found, hst_inverse_layout layout,
                             GLOBAL const element *in, GLOBAL const element *history,
                             bool scans_all, GLOBAL int *refused)
{
    uint32_t own[FINDINGS] = {0};
    bool is_done = false;
    int tile = scans_all ? -layout.start : 0;
    do {
        double differences[ITEMS];
        double levels[ITEMS];
        UNROLL
        for (int i = 0; i < ITEMS; i++) {
            differences[i] = DIFFERENCE_AT(tile + THREAD + i * THREADS);
            levels[i] = scans_all ? KNOWN_AT(tile + THREAD + i * THREADS) : NAN;
        }
        UNROLL
        for (int i = 0; i < ITEMS; i++) {
            int t = tile + THREAD + i * THREADS;
            double difference = differences[i];
            double known = levels[i];
            uint32_t mark = isnan(difference) ? 0 : NO_POSITION - t;
            own[FIRST_PRESENT] = max(own[FIRST_PRESENT], mark);
            own[FIRST_FINITE] = max(own[FIRST_FINITE], isfinite(difference) ? mark : 0);
            own[FIRST_OVERLAP] = max(own[FIRST_OVERLAP], isnan(known) ? 0 : mark);
            own[FIRST_ALONE] = max(own[FIRST_ALONE], isnan(known) ? mark : 0);
            own[LAST_OVERLAP] = mark && !isnan(known) ? t + 1 : own[LAST_OVERLAP];
            bool is_missing = layout.missing == 3 && isnan(difference) && isnan(known);
            if (scans_all && t < layout.length && !isfinite(difference) &&
                (is_missing || (layout.takes_log && known <= 0)))
                *refused = 1;
        }
        raise_shared(found + FIRST_FINITE, own[FIRST_FINITE]);
        BARRIER();
        is_done = !scans_all && found[FIRST_FINITE] > 0;
        BARRIER();
        tile += THREADS * ITEMS;
    } while (tile < layout.length && !is_done);
    UNROLL
    for (int i = 0; i < FINDINGS; i++)
        raise_shared(found + i, own[i]);
    BARRIER();
}

KERNEL(THREADS, 1024 / THREADS)
void diff_inverse_survey(hst_inverse_layout layout, GLOBAL const double *orders,
                         GLOBAL const int64_t *windows, GLOBAL const element *RESTRICT in,
                         GLOBAL const element *RESTRICT history, GLOBAL hst_inverse_survey *surveys,
                         GLOBAL int *refused)
{
    STATIC_SHARED uint32_t found[FINDINGS];
    STATIC_SHARED double sizes[THREADS];
    if (THREAD < FINDINGS)
        found[THREAD] = 0;
    BARRIER();
    bool may_refuse = layout.checks && (layout.takes_log || layout.missing == 3);
    scan_differences(found, layout, in, history, may_refuse || layout.reviews, refused);
    int first = least(found, FIRST_FINITE, layout.length);
    int present = least(found, FIRST_PRESENT, layout.length);
    uint32_t levels = 0;
    uint32_t first_known = 0;
    double size = 0;
    for (int t = THREAD - layout.start; t <= first; t += THREADS) {
        double known = KNOWN_AT(t);
        levels += t < first && !isnan(known);
        first_known = max(first_known, isnan(known) ? 0U : NO_POSITION - (layout.start + t));
        size = t <= present ? fmax(size, fabs(known)) : size;
    }
    sizes[THREAD] = size;
    atomic_add(found + LEVELS, levels);
    raise_shared(found + FIRST_KNOWN, first_known);
    BARRIER();
    if (THREAD > 0)
        return;
    hst_inverse_survey survey = {first, present, found[LEVELS]};
    if (layout.missing == 2)
        survey.levels = layout.start + first - least(found, FIRST_KNOWN, layout.start + first);
    double level = layout.takes_log ? log(KNOWN_AT(first)) : KNOWN_AT(first);
    if (first == layout.length ||
        (survey.levels == 0 && fabs(DIFFERENCE_AT(first) - level) <= 1e-6 * fabs(level)))
        survey.levels = 0x7FFFFFFFFFFFFFFFL;
    for (int i = 0; i < 2; i++) {
        survey.differences[i] = DIFFERENCE_AT(present + i);
        survey.known[i] = KNOWN_AT(present + i);
    }
    survey.first_overlap = least(found, FIRST_OVERLAP, layout.length);
    survey.last_overlap = (int64_t)found[LAST_OVERLAP] - 1;
    survey.first_alone = least(found, FIRST_ALONE, layout.length);
    for (int i = 0; survey.first_overlap < layout.length && i < THREADS; i++)
        survey.size = fmax(survey.size, sizes[i]);
    surveys[layout.first_survey + BLOCK] = survey;
    diff_order order = order_of(layout.order, orders, windows, BLOCK);
    if (!order.is_left_out && lacks_levels(layout, order.window, first, survey.levels))
        *refused = 1;
}
