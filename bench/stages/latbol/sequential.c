/* The stage as any C compiler builds it, which is also the reference. */
#include "../../../examples/latbol/latbol.c" /* NOLINT(bugprone-suspicious-include) */
#include "version.h"

#include <stdlib.h>
#include <string.h>

static job task;
static size_t bytes;
static void *lattices[2];
static int now;

static void open_version(const job *given)
{
    task = *given;
    bytes = 9 * sizeof(float) * task.height * task.width;
    lattices[now] = memcpy(allocate(bytes), task.input, bytes);
    lattices[!now] = allocate(bytes);
}

static void run(int times)
{
    for (int i = 0; i < times; i++, now = !now)
        advance(task.height, task.width, task.omega, task.force, (const void *)task.solid,
                lattices[now], lattices[!now]);
}

static void close_version(void *result)
{
    memcpy(result, lattices[now], bytes);
    free(lattices[0]);
    free(lattices[1]);
}

const version latbol_sequential = {open_version, run, close_version};
