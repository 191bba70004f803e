/* Users have stored seeds, so each job in answers/ must give its paths for good, within the
 * tolerances of docs/randomness.md. A job's line is followed by a line for each path.
 *
 * A second argument, such as "rough", limits the run to that file. */
#include "base/file.h"
#include "stored/job.h"
#include "support/device.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_JOBS = 1024, MAX_NUMBERS = 512 };

/* In f32 a model that branches on a draw may take the other branch on a rare path. */
static const double MAX_STRAYS_A_PATH = 0.003;

typedef struct known_answer {
    char text[JOB_TEXT_SIZE];
    test_job job;
    double numbers[MAX_NUMBERS];
    int64_t count;
} known_answer;

static hst_device *device;
static const char *only;
static known_answer answers[MAX_JOBS];
static int answer_count;

static void read_line(const char *line)
{
    if (*line == '#')
        return;
    if (*line != ' ') {
        assert_true(answer_count < MAX_JOBS);
        known_answer *answer = &answers[answer_count++];
        snprintf(answer->text, sizeof answer->text, "%s", line);
        test_job_parse(&answer->job, line);
        return;
    }
    assert_true(answer_count > 0);
    known_answer *answer = &answers[answer_count - 1];
    for (char *end = NULL; *line; line = end) {
        assert_true(answer->count < MAX_NUMBERS);
        answer->numbers[answer->count++] = strtod(line, &end);
        assert_true(end != line);
    }
}

static int read_answers(void **state)
{
    (void)state;
    char pattern[JOB_TEXT_SIZE];
    snprintf(pattern, sizeof pattern, STORED_FOLDER "/answers/%s.txt", only ? only : "*");
    glob_t files;
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        hst_bytes text = {0};
        assert_ok(hst_file_read(files.gl_pathv[i], &text, &test_error));
        char *rest = text.data;
        for (const char *line; (line = strtok_r(rest, "\n", &rest));)
            read_line(line);
        hst_bytes_free(&text);
    }
    globfree(&files);
    return 0;
}

/* The standard deviation of fgn's step or fbm's last value. Where hurst is not one given number,
 * their jobs have a step or a horizon of 1, so that it does not matter. */
static double deviation_of(const test_job *job)
{
    double span = job->options.horizon > 0 ? job->options.horizon : 1;
    if (strcmp(job->options.model, "fgn") == 0)
        span /= (double)job->options.steps;
    const char *hurst = test_job_parameter(job, "hurst");
    const char *sigma = test_job_parameter(job, "sigma");
    assert_true(span == 1 || (hurst && !strstr(hurst, "..")));
    return (sigma ? strtod(sigma, NULL) : 1) * (hurst ? pow(span, strtod(hurst, NULL)) : 1);
}

static double tolerance_of(const test_job *job, hst_dtype dtype, double largest)
{
    if (test_job_is_fractional_noise(job))
        return (dtype == HST_F32 ? 1e-5 : 1e-13) * deviation_of(job);
    return (dtype == HST_F32 ? 2e-4 : 1e-10) * largest;
}

static bool path_agrees(const known_answer *answer, hst_dtype dtype, const double *found,
                        int64_t path, int64_t count)
{
    for (int64_t i = path * count; i < (path + 1) * count; i++) {
        double expected = answer->numbers[i];
        double largest = answer->numbers[i - i % SUMMARY_SIZE + SUMMARY_LARGEST];
        if (fabs(found[i] - expected) <= tolerance_of(&answer->job, dtype, largest) ||
            (isnan(found[i]) && isnan(expected)))
            continue;
        print_message("%s\n    in %s, number %d of path %d is %.17g and was %.17g\n", answer->text,
                      hst_dtype_name(dtype), (int)(i % count) + 1, (int)path + 1, found[i],
                      expected);
        return false;
    }
    return true;
}

static int64_t count_strays(const known_answer *answer, hst_dtype dtype)
{
    int64_t count = 0;
    double *found = test_job_summarise(&answer->job, device, dtype, &count);
    if (answer->job.paths * count != answer->count)
        fail_msg("%s: the paths have other components than they had", answer->text);
    int64_t strays = 0;
    for (int64_t path = 0; path < answer->job.paths; path++)
        strays += !path_agrees(answer, dtype, found, path, count);
    free(found);
    return strays;
}

/* Whether one of its paths may stray. The others then still show that its draws are the same. */
static bool may_branch(const test_job *job, hst_dtype dtype)
{
    return dtype == HST_F32 && job->paths > 1 && job->options.model &&
           !test_job_is_fractional_noise(job);
}

static void check_level(hst_dtype dtype)
{
    int64_t paths = 0;
    int64_t rare = 0;
    int64_t changed = 0;
    for (const known_answer *answer = answers; answer < answers + answer_count; answer++) {
        int64_t strays = count_strays(answer, dtype);
        paths += answer->job.paths;
        if (strays == 1 && may_branch(&answer->job, dtype))
            rare++;
        else
            changed += strays;
    }
    if (changed > 0 || (double)rare > MAX_STRAYS_A_PATH * (double)paths)
        fail_msg("%d stored paths have changed", (int)(changed + rare));
}

static void stored_seeds_give_their_paths(void **state)
{
    const hst_dtype *dtype = *state;
    for (int level = 0; test_use_level(device, level); level++)
        check_level(*dtype);
}

typedef bool job_test(const test_job *job, const char *name, const char *value);

static bool has_defaults(const test_job *job, const char *name, const char *value)
{
    (void)name, (void)value;
    return job->options.parameter_count == 0 && job->options.events == 0;
}

static bool has_flag(const test_job *job, const char *name, const char *value)
{
    (void)value;
    return (strcmp(name, "--antithetic") == 0 && job->options.antithetic) ||
           (strcmp(name, "--first-path") == 0 && job->first_path > UINT32_MAX) ||
           (strcmp(name, "--noise") == 0 && job->options.noise) ||
           (strcmp(name, "--events") == 0 && job->options.events > 0);
}

static bool has_parameter(const test_job *job, const char *name, const char *value)
{
    const char *text = test_job_parameter(job, name);
    return text && strstr(text, value);
}

static void require(const hst_model_info *model, job_test *fits, const char *name,
                    const char *value)
{
    for (const known_answer *answer = answers; answer < answers + answer_count; answer++) {
        const char *named = answer->job.options.model;
        if (named && strcmp(named, model->name) == 0 && fits(&answer->job, name, value))
            return;
    }
    fail_msg("%s has no known answer with %s %s; docs/stored.md says how to add one", model->name,
             name, value);
}

static void every_model_and_parameter_has_answers(void **state)
{
    (void)state;
    if (only)
        skip();
    for (size_t m = 0; m < hst_model_count(); m++) {
        const hst_model_info *model = hst_model_at(m);
        require(model, has_defaults, "its", "defaults");
        require(model, has_flag, "--antithetic", "");
        require(model, has_flag, "--first-path", "past 2^32");
        if (model->noise_count > 0)
            require(model, has_flag, "--noise", "");
        if (model->has_events)
            require(model, has_flag, "--events", "");
        for (size_t i = 0; i < model->parameter_count; i++) {
            const hst_parameter_info *info = model->parameters[i];
            require(model, has_parameter, info->name, "");
            for (int choice = 1; info->choices && info->choices[choice]; choice++)
                require(model, has_parameter, info->name, info->choices[choice]);
        }
    }
}

int main(int argc, char **argv)
{
    static hst_dtype f64 = HST_F64;
    static hst_dtype f32 = HST_F32;
    device = test_device_open(argc, argv);
    only = argc > 2 ? argv[2] : NULL;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_model_and_parameter_has_answers),
        cmocka_unit_test_prestate(stored_seeds_give_their_paths, &f64),
        cmocka_unit_test_prestate(stored_seeds_give_their_paths, &f32),
    };
    return cmocka_run_group_tests(tests, read_answers, NULL);
}
