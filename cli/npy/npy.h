/* NumPy's NPY files, seen as series along the last axis, read and written a tile at a time.
 *
 * A tile is a view of shape (series, times). Series are numbered in the file's own order, so in a
 * Fortran-ordered file of rank 3 or more the first index varies fastest. */
#ifndef HURSTLE_CLI_NPY_NPY_H
#define HURSTLE_CLI_NPY_NPY_H

#include "io/input.h"
#include "io/output.h"

enum { NPY_MAX_RANK = 64 };

typedef struct npy_header {
    hst_dtype dtype;
    bool swapped; /* not in this machine's byte order */
    bool fortran_order;
    int rank;
    int64_t shape[NPY_MAX_RANK];
} npy_header;

/* False if the file's size would overflow. The other calls need it to be true. */
bool npy_data_size(const npy_header *header, int64_t *bytes);
int64_t npy_series_count(const npy_header *header);
int64_t npy_length(const npy_header *header);
/* The series' index along each axis but the last. */
void npy_series_index(const npy_header *header, int64_t series, int64_t index[NPY_MAX_RANK]);

bool npy_is_recognised(const input *in);
hst_status npy_header_read(input *in, npy_header *header, hst_error *error);
hst_status npy_header_write(output *out, const npy_header *header, hst_error *error);

typedef struct npy_reader {
    input *in;
    npy_header header;
    hst_dtype dtype; /* of the tiles: integers are read as f64 */
    int64_t data_start;
    int64_t data_end;
    void *scratch;
} npy_reader;

/* Call npy_reader_close on failure too. */
hst_status npy_reader_open(npy_reader *reader, input *in, hst_error *error);
/* From a pipe, no value may be read twice. */
hst_status npy_read(npy_reader *reader, int64_t first_series, int64_t first_time,
                    const hst_array *tile, hst_error *error);
/* Checks that the input ends where the array does, which a pipe shows only now. */
hst_status npy_reader_finish(npy_reader *reader, hst_error *error);
void npy_reader_close(npy_reader *reader);

/* The whole array, in its own type and memory order. The caller frees `array->data`, which starts
 * as NULL, on failure too. */
hst_status npy_read_array(input *in, hst_array *array, hst_error *error);
/* For a contiguous array in host memory. */
hst_status npy_write_array(output *out, const hst_array *array, hst_error *error);

typedef struct npy_writer {
    output *out;
    npy_header header;
    int64_t data_start;
    void *scratch;
} npy_writer;

/* Writes in this machine's byte order. Call npy_writer_close on failure too. */
hst_status npy_writer_open(npy_writer *writer, output *out, const npy_header *header,
                           hst_error *error);
hst_status npy_write(npy_writer *writer, int64_t first_series, int64_t first_time,
                     const hst_array *tile, hst_error *error);
void npy_writer_close(npy_writer *writer);

#endif
