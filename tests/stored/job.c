#include "stored/job.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void set_flag(test_job *job, const char *flag, const char *value)
{
    hst_simulation_options *options = &job->options;
    if (!value)
        fail_msg("%s lacks its value", flag);
    else if (strcmp(flag, "--seed") == 0)
        job->seed = strtoull(value, NULL, 10);
    else if (strcmp(flag, "--first-path") == 0)
        job->first_path = strtoull(value, NULL, 10);
    else if (strcmp(flag, "--paths") == 0)
        job->paths = strtoll(value, NULL, 10);
    else if (strcmp(flag, "--steps") == 0)
        options->steps = strtoll(value, NULL, 10);
    else if (strcmp(flag, "--horizon") == 0)
        options->horizon = strtod(value, NULL);
    else if (strcmp(flag, "--events") == 0)
        options->events = strtoll(value, NULL, 10);
    else if (strcmp(flag, "--paths-per-draw") == 0)
        options->paths_per_draw = strtoll(value, NULL, 10);
    else
        fail_msg("%s is no flag of a known answer", flag);
}

static void set_model(test_job *job, const char *name)
{
    if (name && strstr(name, ".c")) {
        snprintf(job->model_file, sizeof job->model_file, STORED_FOLDER "/programs/%s", name);
        job->options.model_file = job->model_file;
    } else {
        job->options.model = name;
    }
}

void test_job_parse(test_job *job, const char *text)
{
    *job = (test_job){.options = {.size = sizeof job->options, .parameters = job->parameters},
                      .paths = 1};
    assert_true(snprintf(job->words, sizeof job->words, "%s", text) < (int)sizeof job->words);
    char *rest = NULL;
    set_model(job, strtok_r(job->words, " \n", &rest));
    for (char *word; (word = strtok_r(NULL, " \n", &rest));) {
        char *equals = strchr(word, '=');
        if (equals) {
            *equals = 0;
            assert_true(job->options.parameter_count < JOB_MAX_PARAMETERS);
            job->parameters[job->options.parameter_count++] =
                (hst_parameter){word, .text = equals + 1};
        } else if (strcmp(word, "--antithetic") == 0) {
            job->options.antithetic = true;
        } else if (strcmp(word, "--noise") == 0) {
            job->options.noise = true;
        } else {
            set_flag(job, word, strtok_r(NULL, " \n", &rest));
        }
    }
}

const char *test_job_parameter(const test_job *job, const char *name)
{
    for (size_t i = 0; i < job->options.parameter_count; i++)
        if (strcmp(job->parameters[i].name, name) == 0)
            return job->parameters[i].text;
    return NULL;
}

bool test_job_is_fractional_noise(const test_job *job)
{
    const char *model = job->options.model;
    return model && (strcmp(model, "fgn") == 0 || strcmp(model, "fbm") == 0);
}

/* Only a list of events has NaN, past the horizon. */
static void summarise(const double *values, int64_t length, bool may_end, double *summary)
{
    double largest = 0;
    double sum = 0;
    double weights = 0;
    for (int64_t i = 0; i < length; i++) {
        double weight = (double)(i % 7) - 2.5;
        largest = fmax(largest, fabs(values[i]));
        sum += may_end && isnan(values[i]) ? 0 : weight * values[i];
        weights += fabs(weight);
    }
    summary[SUMMARY_LARGEST] = largest;
    summary[SUMMARY_LAST] = values[length - 1];
    summary[SUMMARY_MEAN] = sum / weights;
}

double *test_job_summarise(const test_job *job, hst_device *device, hst_dtype dtype, int64_t *count)
{
    hst_simulation_options options = job->options;
    options.dtype = dtype;
    hst_simulation *plan = NULL;
    assert_ok(hst_simulation_create(device, &options, &plan, &test_error));
    hst_simulation_info info = {.size = sizeof info};
    assert_ok(hst_simulation_describe(plan, &info, &test_error));
    int64_t components = (int64_t)info.component_count;
    hst_array rows = test_rows_create(device, dtype, job->paths * components, info.length, NULL);
    hst_array out = rows;
    out.rank = 3;
    memcpy(out.shape, (int64_t[]){job->paths, components, info.length}, 3 * sizeof(int64_t));
    memcpy(out.strides, (int64_t[]){components * rows.strides[0], rows.strides[0], 1},
           3 * sizeof(int64_t));
    assert_ok(hst_simulation_run(plan, job->seed, job->first_path, &out, NULL, &test_error));
    hst_simulation_free(plan);

    double *values = test_rows_take(&rows);
    *count = components * SUMMARY_SIZE;
    double *summaries = test_doubles(job->paths * *count);
    for (int64_t row = 0; row < job->paths * components; row++)
        summarise(values + row * info.length, info.length, options.events > 0,
                  summaries + row * SUMMARY_SIZE);
    free(values);
    return summaries;
}
