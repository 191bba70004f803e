/* The CPU's driver: picks the method, makes its tables, and shares the pieces among the threads. */
#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "fracdiff/cpu/piece.h"
#include "fracdiff/filter.h"
#include "numeric/cpu/job.h"
#include "numeric/real_fft.h"

#include <math.h>
#include <stdlib.h>

enum {
    LONGEST_DIRECT_WINDOW = 32,
    SHORT_SERIES = 512,
    TERMS_A_TRANSFORM = 12000,
    DIRECT_SPAN = 1 << 13,
    FEWEST_BITS = 8,
};

typedef struct cpu_driver {
    hst_filter_driver driver;
    hst_device *device;
    hst_shared shared;
    hst_variant variant; /* of the direct sum */
    hst_diff_tables tables;
    int64_t integer_order;
} cpu_driver;

/* Each series is the pieces of its head, then those of its body. */
typedef struct run_arguments {
    const char *in;
    char *out;
    hst_diff_layout head;
    hst_diff_layout body;
    bool head_missing;
} run_arguments;

/* How far before its start a piece reads. */
static int64_t reach_of(const cpu_driver *self)
{
    return self->tables.halo + hst_round_up(self->integer_order, PIECE_ALIGNMENT);
}

/* Moves the piece onto the integer differences of what it reads, which go in `room`. */
static void take_integer_differences(const cpu_driver *self, hst_diff_piece *piece, void *room)
{
    int64_t first = hst_max(0, piece->start - reach_of(self));
    int64_t bytes = (int64_t)hst_dtype_size(self->variant.dtype);
    HST_PICK_VARIANT(hst_diff_integer_function, hst_diff_integer, self->variant)
    ((const char *)piece->in + first * bytes, piece->to - first, self->integer_order, room);
    piece->in = room;
    piece->start -= first;
    piece->from -= first;
    piece->to -= first;
    piece->length = piece->to;
}

static void run_piece(const void *context, const void *arguments, int64_t item, void *scratch)
{
    const cpu_driver *self = context;
    const run_arguments *run = arguments;
    int64_t series = item / (run->head.pieces + run->body.pieces);
    int64_t index = item % (run->head.pieces + run->body.pieces);
    bool in_head = index < run->head.pieces;
    const hst_diff_layout *layout = in_head ? &run->head : &run->body;
    int64_t bytes = (int64_t)hst_dtype_size(self->variant.dtype);

    hst_diff_piece piece = {.length = layout->length};
    piece.start = layout->origin + (in_head ? index : index - run->head.pieces) * layout->span;
    piece.from = hst_max(layout->from, piece.start);
    piece.to = hst_min(layout->to, piece.start + layout->span);
    piece.in = run->in + (layout->in_offset + series * layout->in_stride) * bytes;
    piece.out = run->out + (layout->out_offset + series * layout->out_stride + piece.from) * bytes;

    const hst_diff_tables *tables = &self->tables;
    if (in_head && run->head_missing) {
        for (int64_t i = 0; i < piece.to - piece.from; i++)
            hst_store_real(piece.out, self->variant.dtype, i, NAN);
        return;
    }
    if (self->integer_order > 0)
        take_integer_differences(self, &piece, (char *)scratch + 2 * tables->fft.size * bytes);
    hst_diff_piece_function *method =
        in_head || !tables->spectrum
            ? HST_PICK_VARIANT(hst_diff_piece_function, hst_diff_directly, self->variant)
            : HST_PICK_VARIANT(hst_diff_piece_function, hst_diff_by_fft, tables->fft.variant);
    method(tables, &piece, scratch);
}

static hst_status run(hst_filter_driver *driver, const hst_filter_rows *rows, hst_stream *stream,
                      hst_error *error)
{
    cpu_driver *self = (cpu_driver *)driver;
    const hst_diff_tables *tables = &self->tables;
    int64_t span = tables->spectrum ? 2 * (tables->fft.size - tables->halo) : DIRECT_SPAN;
    run_arguments arguments = {rows->in.data, rows->out.data,
                               hst_filter_head(rows, tables->window, DIRECT_SPAN),
                               hst_filter_body(rows, tables->window, span), rows->head_missing};
    int64_t piece_reads = hst_min(rows->in.shape[1], reach_of(self) + hst_max(span, DIRECT_SPAN));
    int64_t scratch_values = 2 * tables->fft.size + (self->integer_order > 0 ? piece_reads : 0);
    hst_cpu_job job = {
        .shared = &self->shared,
        .run = run_piece,
        .arguments = &arguments,
        .argument_bytes = sizeof arguments,
        .items = rows->in.shape[0] * (arguments.head.pieces + arguments.body.pieces),
        .item_values = hst_min(span, rows->in.shape[1]),
        .scratch_bytes = scratch_values * (int64_t)hst_dtype_size(self->variant.dtype),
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

static void order_spectrum(const double *spectrum, hst_diff_tables *tables)
{
    const hst_fft *fft = &tables->fft;
    int64_t lanes = hst_variant_lanes(fft->variant);
    int row_bits = hst_log2_up(fft->rows);
    for (int64_t row = 0; row < fft->rows; row++) {
        int64_t first = hst_reverse_bits(row, row_bits) * lanes;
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
    int bits = hst_filter_best_bits(filter, FEWEST_BITS, HST_FILTER_MAX_BITS, 2, point_cost);
    int64_t size = hst_power_of_two(bits);
    bool at_once = filter->length > 0 && filter->length <= 2 * (size - tables->halo);
    self->driver.method_name = at_once ? "fft" : "overlap-save";
    double *spectrum = NULL;
    HST_TRY(hst_fft_create(size, filter->dtype, &tables->fft, error));
    HST_TRY(hst_filter_spectrum(filter, size, &spectrum, error));
    tables->gains = hst_filter_gains(filter);
    tables->spectrum = hst_allocate(2 * size, hst_dtype_size(filter->dtype));
    if (tables->spectrum)
        order_spectrum(spectrum, tables);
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
    self->variant = (hst_variant){hst_cpu_level(), filter->dtype};
    self->integer_order = filter->integer_order;
    self->tables.window = filter->window;
    self->tables.halo = hst_filter_halo(filter->window);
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
