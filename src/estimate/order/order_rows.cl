/* The least order of each row.
 *
 * A team tries its series' orders in turn, so it filters the series itself: it keeps the spectrum
 * of the series, with its two halves as the real and imaginary parts, and convolves each order's
 * weights with that. */
#include "estimate/gpu/fitter.clh"

#include "estimate/order/screen.clh"

typedef struct team_scanner {
    hst_scanner scanner; /* first, so that its hook can find the rest */
    GLOBAL const double *weights;
    GLOBAL vcomplex *spectrum;
} team_scanner;

INLINE hst_estimate_options memory_options(void)
{
    hst_estimate_options options = {HST_ESTIMATOR_LW, false, false, 0};
    return options;
}

/* The results that each part holds. */
INLINE int part_rows(const hst_order_search *one)
{
    return (int)(one->sample.count - one->result->window + 2) / 2;
}

INLINE int filter_size(const hst_order_search *one)
{
    return hst_convolution_size(part_rows(one) + one->result->window - 1);
}

TEAM_CALL void take_spectrum(const team_scanner *own, const hst_order_search *one)
{
    const hst_fourier *fourier = &own->scanner.tester.memory.sample.fourier;
    GLOBAL const double *x = one->sample.values;
    GLOBAL vcomplex *spectrum = own->spectrum;
    int count = (int)one->sample.count;
    int rows = part_rows(one);
    int size = filter_size(one);
    int used = rows + (int)one->result->window - 1;
    double share = 1.0 / size;
    EACH(t, size)
        spectrum[t] =
            vcomplex_of(t < used ? share * x[t] : 0, rows + t < count ? share * x[rows + t] : 0);
    team_sync(fourier->team);
    team_convolve(fourier->team, spectrum, size, size / 8, NULL, fourier->twiddles);
}

TEAM_HOOK void hst_scanner_filter(hst_scanner *scanner, const hst_order_search *one, int order)
{
    const team_scanner *own = (const team_scanner *)scanner;
    const hst_fourier *fourier = &scanner->tester.memory.sample.fourier;
    GLOBAL const double *weights = own->weights + order;
    GLOBAL vcomplex *work = fourier->work;
    GLOBAL double *result = scanner->result;
    int window = (int)one->result->window;
    int count = (int)one->sample.count - window + 1;
    int rows = part_rows(one);
    int size = filter_size(one);
    if (order % HST_ORDER_ONE == 0) {
        GLOBAL const double *x = one->sample.values + window - 1;
        TEAM_FILL(fourier->team, result, t, count, order == 0 ? x[t] : x[t] - x[t - 1]);
    } else {
        EACH(k, size)
            work[k] = vcomplex_of(k < window ? weights[(int64_t)k * HST_WEIGHTS_STRIDE] : 0, 0);
        team_sync(fourier->team);
        team_convolve(fourier->team, work, size, size / 8, own->spectrum, fourier->twiddles);
        GLOBAL const double *parts = (GLOBAL const double *)(work + window - 1);
        TEAM_FILL(fourier->team, result, t, count, parts[t < rows ? 2 * t + 1 : 2 * (t - rows)]);
    }
}

TEAM_KERNEL void make_tables(hst_team_launch launch, GLOBAL double *scratch, int blocks,
                             int is_second)
{
    TEAM_SHARED(cells);
    hst_table_places places = {launch, common_room(scratch)};
    make_common_tables(team_of(cells), &places, memory_options(), BLOCK, blocks, is_second);
    GLOBAL double *weights = places.common + hst_common_tables(&launch, 2);
    int64_t window = hst_longest_window(&launch);
    EACH(order, BLOCK == 0 && !is_second ? HST_ORDER_ONE : 0) {
        double d = (double)order / HST_ORDER_ONE;
        double weight = 1;
        for (int64_t k = 0; k < window; k++) {
            weights[k * HST_WEIGHTS_STRIDE + order] = weight;
            weight *= ((double)k - d) / (double)(k + 1);
        }
    }
}

INLINE void search_orders(team_scanner *own, hst_order_search *one, order_screen *screen)
{
    take_spectrum(own, one);
    hst_search_descend(&own->scanner, one, HST_ORDER_ONE);
    bool screens = one->wants_orders && !one->past_one && screen_start(&own->scanner, one, screen);
    int passes = 0;
    for (int order = HST_ORDER_ONE - 1; order >= 0 && one->wants_orders; order--) {
        int place = order % SCREEN_ORDERS;
        if (screens && place == SCREEN_ORDERS - 1)
            passes = screen_orders(screen, order - place);
        if (passes >> place & 1)
            one->least = order;
        else
            hst_search_descend(&own->scanner, one, order);
    }
}

TEAM_KERNEL void measure_rows(hst_team_launch launch, GLOBAL double *scratch,
                              GLOBAL const float *in, GLOBAL float *out)
{
    TEAM_SHARED(cells);
    hst_team team = team_of(cells);
    hst_table_places places = {launch, common_room(scratch)};
    hst_search_layout at = hst_search_layout_of(&launch);
    GLOBAL double *room = team_room(&launch, scratch);
    team_scanner own;
    order_screen screen;
    hst_scanner_place(team, (int)launch.method, launch.span, launch.padded, room + at.scanner,
                      &own.scanner);
    fitter_start(team, &places, room, 0, memory_options(), &own.scanner.tester.memory);
    screen.weights = own.weights = places.common + hst_common_tables(&launch, 2);
    screen.terms = (GLOBAL vcomplex *)(room + at.screen);
    screen.changes = room + at.screen + launch.padded;
    own.spectrum = (GLOBAL vcomplex *)(room + at.spectrum);
    for (int64_t series; (series = take_series(team, scratch)) < launch.series;) {
        hst_order_result result;
        hst_order_search one =
            hst_search_start(&own.scanner, row_at(&launch, in, series), room + at.series, &result);
        if (one.wants_orders)
            search_orders(&own, &one, &screen);
        if (result.status == HST_SERIES_OK)
            hst_search_report(&own.scanner, &one);
        double fields[HST_ORDER_FIELDS];
        hst_order_pack(&result, fields);
        write_fields(team, &launch, out, series, fields, HST_ORDER_FIELDS);
    }
}
