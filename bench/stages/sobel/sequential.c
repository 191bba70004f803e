/* The stages as any C compiler builds them, which is also the reference. */
#include "../../../examples/sobel/sobel.c" /* NOLINT(bugprone-suspicious-include) */
#include "version.h"

#include <stdlib.h>
#include <string.h>

static job task;
static void *luma, *out;

static void open_version(const job *given)
{
    task = *given;
    luma = allocate((size_t)task.height * task.width);
    out = allocate((size_t)task.height * task.width);
}

static void run(int times)
{
    for (int i = 0; i < times; i++) {
        grey(task.height, task.width, task.input, luma);
        edges(task.height, task.width, luma, out);
    }
}

static void close_version(void *result)
{
    memcpy(result, out, (size_t)task.height * task.width);
    free(luma);
    free(out);
}

const version sobel_sequential = {open_version, run, close_version};
