#include "numeric/gpu/fft_shape.h"

#include "base/size.h"

#include <stdio.h>

enum {
    /* Eight neighbouring f32 columns fill a 32-byte sector of device memory. */
    COLUMN_BATCH_BITS = 3,
    /* Shared memory that a kernel may use beside its FFT. */
    SPARE_SHARED_BYTES = 1024,
    REGISTERS_PER_MULTIPROCESSOR = 65536,
};

/* OpenCL drivers often allow a large kernel less than they report for the device, so there we stay
 * within what common GPUs give. */
static int thread_limit(const hst_device_limits *limits)
{
    return (int)hst_min(limits->max_threads, limits->kind == HST_DEVICE_CUDA ? 512 : 256);
}

static int64_t shared_limit(const hst_device_limits *limits)
{
    int64_t bytes = limits->max_shared_bytes;
    return (limits->kind == HST_DEVICE_CUDA ? bytes : hst_min(bytes, 49152)) - SPARE_SHARED_BYTES;
}

int64_t hst_fft_shape_shared_bytes(const hst_fft_shape *shape)
{
    int64_t size = hst_power_of_two(shape->bits);
    if (size == shape->points)
        return 0;
    int64_t cell_bytes = (int64_t)hst_dtype_size(shape->dtype) * (shape->split ? 1 : 2);
    return (size + size / shape->points) * shape->batch * cell_bytes;
}

static bool fits(const hst_device_limits *limits, const hst_fft_shape *shape)
{
    return hst_fft_shape_threads(shape) <= thread_limit(limits) &&
           hst_fft_shape_shared_bytes(shape) <= shared_limit(limits);
}

/* 32 points a thread take twice the registers of 16, which pays where it saves an exchange. */
static int points_per_thread(hst_dtype dtype, int bits)
{
    if (dtype == HST_F32 && hst_divide_up(bits, 5) < hst_divide_up(bits, 4))
        return 32;
    return 1 << hst_min(bits, 4);
}

/* Half of a thread's registers hold its points. */
static int resident_blocks(const hst_fft_shape *shape)
{
    int registers = (int)hst_max(64, shape->points * (int64_t)hst_dtype_size(shape->dtype));
    return (int)hst_max(1, REGISTERS_PER_MULTIPROCESSOR / registers /
                               hst_max(128, hst_fft_shape_threads(shape)));
}

hst_fft_shape hst_fft_shape_for(const hst_device_limits *limits, hst_dtype dtype, int bits,
                                hst_fft_layout layout)
{
    hst_fft_shape shape = {
        .dtype = dtype,
        .bits = bits,
        .points = points_per_thread(dtype, bits),
        .batch = 1,
        .columns = layout == HST_FFT_COLUMNS,
        .grouped = layout == HST_FFT_GROUPED,
    };
    bool has_rows = layout == HST_FFT_ROWS || shape.grouped;
    /* Fewer warps then wait for each other. */
    if (shape.grouped && dtype == HST_F32 && bits >= 11)
        shape.points = 32;
    /* With a whole row to each thread, the writes would not coalesce. */
    if (has_rows && bits == 5)
        shape.points = 8;
    int threads = hst_fft_shape_threads(&shape);
    if (has_rows)
        shape.batch = (int)hst_max(1, 128 / threads);
    /* Take many columns at once: an unaligned row wastes a memory sector at each end of the batch.
     */
    int widest = dtype == HST_F32 ? 512 : 256;
    if (layout == HST_FFT_COLUMNS)
        shape.batch = (int)hst_max(1 << COLUMN_BATCH_BITS, hst_min(widest / threads, 128));
    shape.split = hst_fft_shape_shared_bytes(&shape) > shared_limit(limits);
    while (shape.batch > 1 && !fits(limits, &shape))
        shape.batch /= 2;
    shape.resident = resident_blocks(&shape);
    return shape;
}

int hst_fft_block_bits(const hst_device_limits *limits, hst_dtype dtype)
{
    int bits = 14;
    for (; bits > 0; bits--) {
        hst_fft_shape shape = {dtype, bits, points_per_thread(dtype, bits), .batch = 1,
                               .split = true};
        if (fits(limits, &shape))
            break;
    }
    return bits;
}

void hst_fft_shape_defines(const hst_fft_shape *shape, char *text, size_t size)
{
    snprintf(text, size,
             "-DFFT_BITS=%d -DFFT_SIZE=%d -DFFT_POINTS=%d -DFFT_BATCH=%d "
             "-DFFT_RESIDENT=%d -DFFT_COLUMNS=%d -DFFT_SPLIT=%d -DFFT_GROUPED=%d",
             shape->bits, 1 << shape->bits, shape->points, shape->batch, shape->resident,
             shape->columns, shape->split, shape->grouped);
}

/* Rows of 2^10 points are the fastest, but up to 2^12 save a sweep over columns. A sweep over
 * columns needs at least 2^4 points. */
int hst_fft_row_bits(const hst_device_limits *limits, hst_dtype dtype, int size_bits)
{
    int64_t wanted = hst_min(hst_max(size_bits - 9, 10), 12);
    return (int)hst_min(wanted, hst_min(hst_fft_block_bits(limits, dtype), size_bits - 4));
}

static int tile_bits_for(const hst_device_limits *limits, hst_dtype dtype)
{
    return (int)hst_min(hst_fft_block_bits(limits, dtype), dtype == HST_F32 ? 13 : 12);
}

int hst_fft_cut(const hst_device_limits *limits, hst_dtype dtype, int bits, int fewest,
                int sweep_bits[HST_FFT_MAX_SWEEPS])
{
    int64_t widest = tile_bits_for(limits, dtype);
    int count = (int)hst_max(fewest, hst_divide_up(bits, widest - COLUMN_BATCH_BITS));
    for (int i = 0; i < count; i++)
        sweep_bits[i] = (bits + count - 1 - i) / count;
    return count;
}

hst_fft_tiling hst_fft_tiling_for(const hst_device_limits *limits, hst_dtype dtype, int size_bits)
{
    int tile_bits = tile_bits_for(limits, dtype);
    hst_fft_shape largest = {dtype, tile_bits, points_per_thread(dtype, tile_bits), .batch = 1};
    /* Half the tile needs half the barriers of a split one, if it still leaves sixteen columns. */
    if (hst_fft_shape_shared_bytes(&largest) > shared_limit(limits) && tile_bits > 11 &&
        size_bits <= 2 * (tile_bits - 1) - 4)
        tile_bits--;
    int point_bits = tile_bits > 12 ? 5 : 4;
    hst_fft_shape tile = {dtype, tile_bits, 1 << point_bits, .batch = 1};
    tile.split = hst_fft_shape_shared_bytes(&tile) > shared_limit(limits);
    tile.resident = resident_blocks(&tile);

    hst_fft_tiling tiling = {.first = tile, .last = tile};
    /* Rows of two passes are the fastest, while they leave a tile sixteen columns or more. */
    bool has_short_rows = size_bits - 2 * point_bits <= tile_bits - 4;
    tiling.first.bits =
        (int)hst_min(has_short_rows ? 2 * point_bits : tile_bits, size_bits - point_bits);
    tiling.middle_count =
        hst_fft_cut(limits, dtype, size_bits - tiling.first.bits, 1, tiling.middle_bits) - 1;
    tiling.last.bits = tiling.middle_bits[tiling.middle_count];
    tiling.first.batch = 1 << (tile_bits - tiling.first.bits);
    tiling.last.batch = 1 << (tile_bits - tiling.last.bits);
    tiling.first.grouped = tiling.last.columns = true;
    return tiling;
}
