/* Reads jobs, one a line, and prints each with its answer, for a file in answers/. */
#include "stored/job.h"
#include "support/device.h"

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    /* Outside a test, a failed assertion would otherwise end the program without a word. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    hst_device *cpu = test_device_open(0, NULL);
    for (char line[JOB_TEXT_SIZE]; fgets(line, sizeof line, stdin);) {
        test_job job;
        test_job_parse(&job, line);
        int64_t count = 0;
        double *summaries = test_job_summarise(&job, cpu, HST_F64, &count);
        int digits = test_job_is_fractional_noise(&job) ? 17 : 13;
        fputs(line, stdout);
        for (int64_t i = 0; i < job.paths * count; i++)
            printf(" %.*g%s", digits, summaries[i], (i + 1) % count ? "" : "\n");
        free(summaries);
    }
    return 0;
}
