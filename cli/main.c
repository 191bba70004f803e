#include "base/size.h"
#include "base/spelling.h"
#include "commands/commands.h"
#include "support/arguments.h"
#include "support/progress.h"
#include "support/report.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    const char *summary;
    hst_status (*run)(char **argv, hst_error *error);
} commands[] = {
    {"simulate", "simulate paths of a model", command_simulate},
    {"diff", "fractionally difference the series in a CSV or NPY file", command_diff},
    {"estimate", "estimate the memory or roughness of the series in a file", command_estimate},
    {"unitroot", "test the series in a file for a unit root, or for stationarity",
     command_unitroot},
    {"compile", "translate stages to CUDA, OpenCL or C, or embed them in a header",
     command_compile},
    {"verify", "prove stages safe, or find inputs that they fail on", command_verify},
    {"run", "run stages on NPY and PNG files", command_run},
    {"models", "list the models, or describe one", command_models},
    {"devices", "list the devices, and say why any back end is missing", command_devices},
    {"cache", "show or empty the cache of compiled kernels", command_cache},
};

static void print_help(void)
{
    puts("Usage: hurstle COMMAND [ARGUMENTS]\n\n"
         "Makes and transforms rough and long-memory time series, on the CPU or a GPU.\n");
    for (size_t i = 0; i < HST_COUNT(commands); i++)
        printf("  %-12s%s\n", commands[i].name, commands[i].summary);
    puts("\n'hurstle COMMAND --help' lists a command's flags; 'hurstle --version' gives the "
         "release.\nExit status: 0 done; 1 the job failed; 2 bad arguments or input.");
}

static hst_status run_command(const char *name, char **argv, hst_error *error)
{
    hst_spelling nearest = {.typed = name};
    for (size_t i = 0; i < HST_COUNT(commands); i++) {
        if (strcmp(name, commands[i].name) == 0)
            return commands[i].run(argv, error);
        hst_spelling_offer_argument(&nearest, commands[i].name);
    }
    hst_spelling_offer_argument(&nearest, "--help");
    hst_spelling_offer_argument(&nearest, "--version");
    return HST_FAIL(error, HST_INVALID, "unknown %s '%s'%s", name[0] == '-' ? "flag" : "command",
                    name, nearest.hint[0] ? nearest.hint : "; 'hurstle --help' lists the commands");
}

static hst_status run(char **argv, hst_error *error)
{
    if (!argv[0])
        return HST_FAIL(error, HST_INVALID, "no command given; 'hurstle --help' lists them");
    if (strcmp(argv[0], "--version") == 0)
        printf("hurstle %s\n", hst_version());
    else if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0)
        print_help();
    else
        HST_TRY(run_command(argv[0], argv + 1, error));
    return flush_standard_output(error);
}

/* If one is closed, the next file opened would take its number and be sent our notices. It is
 * opened the wrong way round, so that using it still fails. */
static void reserve_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int count, char **argv)
{
    reserve_standard_descriptors();
    /* A reader that has had enough ends us quietly; a file-size limit is an error to report. */
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);

    hst_error error = {0};
    hst_status status = run(argv + (count > 0), &error);
    progress_clear();
    return status == HST_OK ? 0 : report_failure(status, &error);
}
