/* Where the time of a run went. */
#include "base/error.h"
#include "pipeline/pipeline.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_SIZE = HST_PART_NAME_SIZE + 160 };

hst_status hst_report_start(hst_pipeline *pipeline, hst_error *error)
{
    size_t count = pipeline->step_count + HST_PARTS_BESIDE_STEPS;
    free(pipeline->parts);
    free(pipeline->report);
    hst_part_time *parts = pipeline->parts = calloc(count, sizeof *parts);
    pipeline->report = calloc(count + 2, LINE_SIZE);
    pipeline->part_count = 0;
    pipeline->seconds = 0;
    if (!parts || !pipeline->report)
        return HST_FAIL_MEMORY(error, "a pipeline's report");
    pipeline->part_count = count;
    parts[HST_PART_SOURCE].name = pipeline->source->name;
    parts[HST_PART_UPLOAD].name = "upload";
    for (size_t i = 0; i < pipeline->step_count; i++)
        parts[HST_PART_STEPS + i].name = pipeline->steps[i]->name;
    parts[count - 2].name = "download";
    parts[count - 1].name = "sink";
    return HST_OK;
}

void hst_report_add(hst_pipeline *pipeline, size_t part, int64_t bytes, double seconds)
{
    hst_part_time *time = &pipeline->parts[part];
    time->calls++;
    time->bytes += bytes;
    time->seconds += seconds;
}

void hst_report_finish(hst_pipeline *pipeline, double seconds)
{
    pipeline->seconds = seconds;
    int width = (int)strlen("whole run");
    for (size_t i = 0; i < pipeline->part_count; i++)
        if ((int)strlen(pipeline->parts[i].name) > width)
            width = (int)strlen(pipeline->parts[i].name);
    char *end = pipeline->report;
    end += snprintf(end, LINE_SIZE, "%-*s %10s %11s %6s %11s\n", width, "part", "calls", "seconds",
                    "busy", "MB");
    const hst_part_time *part = NULL;
    for (size_t i = 0; (part = hst_pipeline_part_at(pipeline, i)); i++)
        end += snprintf(end, LINE_SIZE, "%-*s %10" PRId64 " %11.6f %5.0f%% %11.1f\n", width,
                        part->name, part->calls, part->seconds, 100 * part->seconds / seconds,
                        1e-6 * (double)part->bytes);
    snprintf(end, LINE_SIZE, "%-*s %10s %11.6f\n", width, "whole run", "", seconds);
}

const hst_part_time *hst_pipeline_part_at(const hst_pipeline *pipeline, size_t index)
{
    for (size_t i = 0; pipeline && i < pipeline->part_count; i++)
        if (pipeline->parts[i].calls > 0 && index-- == 0)
            return &pipeline->parts[i];
    return NULL;
}

double hst_pipeline_seconds(const hst_pipeline *pipeline)
{
    return pipeline ? pipeline->seconds : 0;
}

const char *hst_pipeline_report(const hst_pipeline *pipeline)
{
    return pipeline && pipeline->report ? pipeline->report : "";
}
