/* What each version of an application gives the benchmark. A version ends the process if it fails.
 */
#ifndef BENCH_STAGES_VERSION_H
#define BENCH_STAGES_VERSION_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The hand-written versions rely on the width, and for sobel the height, being multiples of 256. */
typedef struct job {
    int height;
    int width;
    const void *input; /* sobel's RGB pixels, or latbol's populations */
    const uint8_t *solid;
    float omega;
    float force;
    void *device; /* the hst_device, or for hand-written OpenCL its cl_context */
    int checks;   /* an hst_checks */
} job;

typedef struct version {
    /* Compiles, and puts the input on the device. */
    void (*open)(const job *given);
    /* Runs so many passes of sobel or steps of latbol, and waits for them. */
    void (*run)(int times);
    /* Gives the result, and frees everything. */
    void (*close)(void *result);
} version;

extern const version sobel_sequential, sobel_openmp, sobel_opencl, sobel_cuda, sobel_hurstle;
extern const version latbol_sequential, latbol_openmp, latbol_opencl, latbol_cuda, latbol_hurstle;

/* Ends the process unless a call's status is 0. */
#define MUST(call) must((int)(call), #call)
void must(int status, const char *call);

/* Memory on a 64-byte boundary, for free(). */
void *allocate(size_t bytes);

/* The whole path of a file of the project, until the next call; and its text, for free(). */
const char *project_path(const char *name);
char *project_text(const char *name);

extern struct hst_error bench_error;

#ifdef __cplusplus
}
#endif

#endif
