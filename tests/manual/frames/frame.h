/* A frame is the program around a fragment of the manual: it declares what the fragment uses,
 * includes it as EXAMPLE, and checks what it did. */
#ifndef TESTS_MANUAL_FRAME_H
#define TESTS_MANUAL_FRAME_H

#include <hurstle.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* For the linters, which see a frame without its fragment. */
#ifndef EXAMPLE
#define EXAMPLE <stddef.h>
#endif

hst_device *device;
hst_error error;

/* Fragments leave out the tests of each status, so this also looks for a failure's message. */
#define CHECK(condition) check(condition, #condition)

static inline void check(bool holds, const char *condition)
{
    if (holds && !error.message[0])
        return;
    fprintf(stderr, "%s\n", error.message[0] ? error.message : condition);
    exit(1);
}

static inline void open_device(void)
{
    CHECK(hst_device_open("cpu", &device, &error) == HST_OK);
}

static inline void simulate(const char *model, double hurst, const hst_array *paths)
{
    const hst_simulation_options options = {.size = sizeof options,
                                            .model = model,
                                            .parameters = &(hst_parameter){"hurst", .value = hurst},
                                            .parameter_count = 1,
                                            .steps = paths->shape[1] - 1,
                                            .dtype = paths->dtype};
    hst_simulation *plan = NULL;
    CHECK(hst_simulation_create(device, &options, &plan, &error) == HST_OK);
    CHECK(hst_simulation_run(plan, 1, 0, paths, NULL, &error) == HST_OK);
    hst_simulation_free(plan);
}

static inline hst_program *build(const char *source)
{
    hst_program *program = NULL;
    CHECK(hst_program_build(device, source, NULL, &program, &error) == HST_OK);
    return program;
}

#endif
