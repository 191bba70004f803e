/* Makes a test build of the command. HURSTLE_TEST_FAULT is "KIND POINT once|lasting". At its exit
 * the command writes into the file HURSTLE_TEST_REPORT how many allocations and threads it still
 * holds, and for POINT 0 the site of each point. */
#include "fault.h"

#include <hurstle.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fault plan;

static void report(void)
{
    fault_disarm();
    hst_device *cpu = NULL;
    FILE *file = fopen(getenv("HURSTLE_TEST_REPORT"), "we");
    if (!file || hst_device_open("cpu", &cpu, NULL) || hst_memory_trim(cpu, NULL))
        abort();
    fprintf(file, "%ld %ld\n", held_allocations(), held_threads());
    if (fault_points() >= FAULT_MAX_SITES)
        abort();
    for (long point = 1; plan.point == 0 && point <= fault_points(); point++)
        fprintf(file, "%" PRIu64 "\n", fault_site(point));
    fclose(file);
}

__attribute__((constructor)) static void arm(void)
{
    const char *text = getenv("HURSTLE_TEST_FAULT");
    for (fault_kind kind = 0; text && kind < FAULT_KINDS; kind++) {
        size_t length = strlen(fault_names[kind]);
        if (strncmp(text, fault_names[kind], length) == 0) {
            plan = (fault){kind, strtol(text + length, NULL, 10), strstr(text, "lasting")};
            atexit(report);
            fault_arm(plan);
        }
    }
}
