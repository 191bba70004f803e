/* The CPU's driver: picks the method, makes its tables, and shares the pieces among the threads. */
#include "fracdiff/cpu/driver.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "numeric/cpu/job.h"
#include "numeric/cpu/ranges.h"
#include "numeric/real_fft.h"

#include <math.h>
#include <stdlib.h>

enum {
    LONGEST_DIRECT_WINDOW = 32,
    SHORT_SERIES = 512,
    TERMS_A_TRANSFORM = 12000,
    DIRECT_SPAN = 1 << 13,
    MIN_BITS = 8,
    ROWS_AHEAD = 8,
};

typedef struct cpu_driver {
    hst_filter_driver driver;
    hst_device *device;
    hst_shared shared;
    hst_diff_tables tables;
} cpu_driver;

/* Each series is the pieces of its head, then those of its body. */
typedef struct run_arguments {
    const char *in;
    char *out;
    hst_diff_layout head;
    hst_diff_layout body;
    bool head_missing;
} run_arguments;

/* Moves the piece onto the integer differences of what it reads, which go in `room`. */
static void take_integer_differences(const hst_diff_tables *tables, hst_diff_piece *piece,
                                     void *room)
{
    int64_t first = hst_max(0, piece->start - tables->reach);
    int64_t bytes = (int64_t)hst_dtype_size(tables->variant.dtype);
    HST_PICK_VARIANT(hst_diff_integer_function, hst_diff_integer, tables->variant)
    ((const char *)piece->in + first * bytes, piece->to - first, tables->integer_order, room);
    piece->in = room;
    piece->start -= first;
    piece->from -= first;
    piece->to -= first;
    piece->length = piece->to;
}

static void run_piece(const hst_diff_tables *tables, const run_arguments *run, int64_t item,
                      void *scratch)
{
    int64_t series = item / (run->head.pieces + run->body.pieces);
    int64_t index = item % (run->head.pieces + run->body.pieces);
    bool in_head = index < run->head.pieces;
    const hst_diff_layout *layout = in_head ? &run->head : &run->body;
    int64_t bytes = (int64_t)hst_dtype_size(tables->variant.dtype);

    hst_diff_piece piece = {.length = layout->length};
    piece.start = layout->origin + (in_head ? index : index - run->head.pieces) * layout->span;
    piece.from = hst_max(layout->from, piece.start);
    piece.to = hst_min(layout->to, piece.start + layout->span);
    piece.in = run->in + (layout->in_offset + series * layout->in_stride) * bytes;
    piece.out = run->out + (layout->out_offset + series * layout->out_stride + piece.from) * bytes;

    if (in_head && run->head_missing) {
        for (int64_t i = 0; i < piece.to - piece.from; i++)
            hst_store_real(piece.out, tables->variant.dtype, i, NAN);
        return;
    }
    if (tables->integer_order > 0)
        take_integer_differences(tables, &piece, (char *)scratch + 2 * tables->fft.size * bytes);
    hst_diff_piece_function *method =
        in_head || !tables->spectrum
            ? HST_PICK_VARIANT(hst_diff_piece_function, hst_diff_directly, tables->variant)
            : HST_PICK_VARIANT(hst_diff_piece_function, hst_diff_by_fft, tables->fft.variant);
    method(tables, &piece, scratch);
}

static void run_queued_piece(const void *driver, const void *arguments, int64_t item, void *scratch)
{
    run_piece(hst_filter_cpu_tables(driver), arguments, item, scratch);
}

static run_arguments cut_into_pieces(const hst_diff_tables *tables, const hst_filter_rows *rows)
{
    return (run_arguments){rows->in.data, rows->out.data,
                           hst_filter_head(rows, tables->window, DIRECT_SPAN),
                           hst_filter_body(rows, tables->window, tables->span), rows->head_missing};
}

const hst_diff_tables *hst_filter_cpu_tables(const hst_filter_driver *driver)
{
    return &((const cpu_driver *)driver)->tables;
}

int64_t hst_filter_cpu_scratch_bytes(const hst_diff_tables *tables, int64_t length)
{
    int64_t piece_reads = hst_min(length, tables->reach + hst_max(tables->span, DIRECT_SPAN));
    int64_t values = 2 * tables->fft.size + (tables->integer_order > 0 ? piece_reads : 0);
    return values * (int64_t)hst_dtype_size(tables->variant.dtype);
}

void hst_filter_cpu_run(const hst_diff_tables *tables, const hst_filter_rows *rows, void *scratch)
{
    run_arguments run = cut_into_pieces(tables, rows);
    for (int64_t item = 0; item < rows->in.shape[0] * (run.head.pieces + run.body.pieces); item++)
        run_piece(tables, &run, item, scratch);
}

static hst_status run(hst_filter_driver *driver, const hst_filter_rows *rows, hst_stream *stream,
                      hst_error *error)
{
    cpu_driver *self = (cpu_driver *)driver;
    run_arguments arguments = cut_into_pieces(&self->tables, rows);
    hst_cpu_job job = {
        .shared = &self->shared,
        .run = run_queued_piece,
        .arguments = &arguments,
        .argument_bytes = sizeof arguments,
        .items = rows->in.shape[0] * (arguments.head.pieces + arguments.body.pieces),
        .item_values = hst_min(self->tables.span, rows->in.shape[1]),
        .scratch_bytes = hst_filter_cpu_scratch_bytes(&self->tables, rows->in.shape[1]),
    };
    return hst_cpu_job_queue(self->device, &job, stream, error);
}

static void destroy(void *context)
{
    cpu_driver *self = context;
    hst_fft_free(&self->tables.fft);
    free(self->tables.weights);
    free(self->tables.gains);
    free(self->tables.spectrum);
    free(self);
}

static void release(hst_filter_driver *driver)
{
    hst_shared_release(&((cpu_driver *)driver)->shared);
}

/* The passes, the steps around them, and a toll for each level of cache that the points outgrow. */
static double point_cost(hst_dtype dtype, int bits)
{
    int byte_bits = bits + (dtype == HST_F32 ? 3 : 4);
    return bits + 8 + (byte_bits > 14 ? 2 : 0) + (byte_bits > 17 ? 4 : 0) +
           (byte_bits > 19 ? 4 : 0);
}

typedef struct spectrum_order {
    const double *spectrum;
    const hst_diff_tables *tables;
} spectrum_order;

static void order_spectrum(void *context, int64_t from, int64_t to)
{
    const double *spectrum = ((const spectrum_order *)context)->spectrum;
    const hst_diff_tables *tables = ((const spectrum_order *)context)->tables;
    const hst_fft *fft = &tables->fft;
    int64_t lanes = hst_variant_lanes(fft->variant);
    int row_bits = hst_log2_up(fft->rows);
    for (int64_t row = from; row < to; row++) {
        int64_t first = hst_reverse_bits(row, row_bits) * lanes;
        int64_t soon = hst_reverse_bits(row + ROWS_AHEAD, row_bits) * lanes;
        const double *terms = spectrum + 2 * hst_min(soon, fft->size - soon - lanes);
        for (int64_t i = 0; i <= 2 * lanes; i += 8)
            __builtin_prefetch(terms + i);
        for (int64_t lane = 0; lane < lanes; lane++) {
            hst_complex term = hst_real_fft_term(spectrum, fft->size, first + lane);
            hst_store_real(tables->spectrum, fft->variant.dtype, 2 * row * lanes + lane, term.re);
            hst_store_real(tables->spectrum, fft->variant.dtype, (2 * row + 1) * lanes + lane,
                           term.im);
        }
    }
}

/* A transform costs as much for a series' few full windows as for a full piece of them. */
static int64_t longest_direct_window(const hst_filter *filter)
{
    int64_t results = filter->length - filter->window + 1;
    bool is_short = filter->length > 0 && filter->length <= SHORT_SERIES;
    return is_short && results * filter->window <= TERMS_A_TRANSFORM ? filter->window
                                                                     : LONGEST_DIRECT_WINDOW;
}

static hst_status plan_fft(cpu_driver *self, const hst_filter *filter, hst_error *error)
{
    hst_diff_tables *tables = &self->tables;
    int bits = hst_filter_best_bits(filter, MIN_BITS, HST_FILTER_MAX_BITS, 2, point_cost);
    int64_t size = hst_power_of_two(bits);
    tables->span = 2 * (size - tables->halo);
    bool at_once = filter->length > 0 && filter->length <= tables->span;
    self->driver.method_name = at_once ? "fft" : "overlap-save";
    double *spectrum = NULL;
    HST_TRY(hst_fft_create(size, filter->dtype, &tables->fft, error));
    HST_TRY(hst_filter_spectrum(filter, size, &spectrum, error));
    tables->gains = hst_filter_gains(filter);
    tables->spectrum = hst_allocate(2 * size, hst_dtype_size(filter->dtype));
    if (tables->spectrum)
        hst_for_ranges(tables->fft.rows, size / tables->fft.rows, order_spectrum,
                       &(spectrum_order){spectrum, tables});
    free(spectrum);
    if (!tables->gains || !tables->spectrum)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for the spectrum of the weights");
    return HST_OK;
}

hst_status hst_filter_plan_cpu(hst_device *device, const hst_filter *filter,
                               hst_filter_driver **driver, hst_error *error)
{
    cpu_driver *self = calloc(1, sizeof *self);
    if (!self)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for a plan");
    self->driver = (hst_filter_driver){run, release, "direct"};
    self->device = device;
    self->tables.variant = (hst_variant){hst_cpu_level(), filter->dtype};
    self->tables.integer_order = filter->integer_order;
    self->tables.window = filter->window;
    self->tables.halo = hst_filter_halo(filter->window);
    self->tables.reach = self->tables.halo + hst_round_up(filter->integer_order, PIECE_ALIGNMENT);
    self->tables.span = DIRECT_SPAN;
    self->tables.weights = hst_filter_weights(filter);
    hst_shared_start(&self->shared, self, destroy);
    hst_status status = HST_OK;
    if (!self->tables.weights)
        status = HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for the weights");
    else if (hst_filter_wants_fft(filter, longest_direct_window(filter)))
        status = plan_fft(self, filter, error);
    if (status == HST_OK)
        *driver = &self->driver;
    else
        destroy(self);
    return status;
}
