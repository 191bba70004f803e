#include "io/output.h"

#include "base/descriptor.h"
#include "base/error.h"
#include "io/scratch.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The outputs whose temporary files have names, which a fatal signal must remove. */
static _Atomic(output *) named_outputs;

static void remove_temp_files(int signal_number)
{
    for (output *out = named_outputs; out; out = out->next)
        if (out->file.hidden[0])
            unlink(out->file.hidden);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void catch_fatal_signals(void)
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGALRM,
                                SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    for (size_t i = 0; i < sizeof fatal / sizeof fatal[0]; i++) {
        struct sigaction action;
        /* A signal that is ignored, as under nohup, stays ignored. */
        if (sigaction(fatal[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action.sa_handler = remove_temp_files;
            sigaction(fatal[i], &action, NULL);
        }
    }
}

static void forget(const output *out)
{
    if (named_outputs == out)
        named_outputs = out->next;
    for (output *other = named_outputs; other; other = other->next)
        if (other->next == out)
            other->next = out->next;
}

static hst_status outcome(const output *out, int fault, hst_error *error)
{
    if (fault)
        return HST_FAIL(error, HST_IO_ERROR, "cannot write %s: %s", out->name, strerror(fault));
    return HST_OK;
}

/* Gives the file's name within its folder, or NULL if that cannot be found. */
static const char *find_entry(const char *path, char target[PATH_MAX], struct stat *folder)
{
    if (hst_path_follow_links(path, target) != 0)
        return NULL;
    char *slash = strrchr(target, '/');
    if (!slash)
        return stat(".", folder) == 0 ? target : NULL;
    *slash = '\0';
    return stat(slash == target ? "/" : target, folder) == 0 ? slash + 1 : NULL;
}

bool output_replaces(const char *path, const char *other)
{
    char targets[2][PATH_MAX];
    struct stat folders[2];
    const char *name = find_entry(path, targets[0], &folders[0]);
    const char *other_name = find_entry(other, targets[1], &folders[1]);
    return name && other_name && folders[0].st_dev == folders[1].st_dev &&
           folders[0].st_ino == folders[1].st_ino && strcmp(name, other_name) == 0;
}

hst_status output_open(output *out, const char *path, hst_error *error)
{
    bool standard = !path || strcmp(path, "-") == 0;
    *out =
        (output){.name = standard ? "standard output" : path, .scratch = -1, .next = named_outputs};
    named_outputs = out;
    int fault = hst_temp_file_open(&out->file, standard ? NULL : path, 0, catch_fatal_signals);
    if (!out->file.hidden[0])
        forget(out);
    out->is_terminal = !fault && isatty(out->file.descriptor);
    return outcome(out, fault, error);
}

hst_status output_expect(const output *out, int64_t size, hst_error *error)
{
    struct statvfs disk;
    /* Some file systems keep no count of their blocks. */
    if (out->file.is_in_place || fstatvfs(out->file.descriptor, &disk) != 0 || disk.f_blocks == 0)
        return HST_OK;
    double free_bytes = (double)disk.f_bfree * (double)disk.f_frsize;
    if ((double)size > free_bytes)
        return HST_FAIL(error, HST_IO_ERROR,
                        "cannot write %s: %s (it needs at least %" PRId64
                        " bytes, and %.0f are free)",
                        out->name, strerror(ENOSPC), size, free_bytes);
    return HST_OK;
}

hst_status output_reserve(const output *out, int64_t size, hst_error *error)
{
    HST_TRY(output_expect(out, size, error));
    hst_temp_file_reserve(&out->file, size);
    return HST_OK;
}

static hst_status write_scratch(output *out, int64_t offset, const void *bytes, size_t size,
                                hst_error *error)
{
    int fault = out->scratch < 0 ? scratch_open(&out->scratch) : 0;
    if (!fault)
        fault = hst_descriptor_write(out->scratch, offset - out->scratch_start, bytes, size);
    if (fault)
        return HST_FAIL(error, HST_IO_ERROR,
                        "cannot write a scratch file in %s: %s; TMPDIR names another folder",
                        scratch_folder(), strerror(fault));
    return HST_OK;
}

hst_status output_write_at(output *out, int64_t offset, const void *bytes, size_t size,
                           hst_error *error)
{
    out->position = offset + (int64_t)size;
    if (!out->file.is_in_place)
        return outcome(out, hst_temp_file_write(&out->file, offset, bytes, size), error);
    if (out->scratch >= 0 || offset != out->scratch_start)
        return write_scratch(out, offset, bytes, size, error);
    out->scratch_start = out->position;
    return outcome(out, hst_descriptor_write(out->file.descriptor, HST_SEQUENTIAL, bytes, size),
                   error);
}

hst_status output_write(output *out, const void *bytes, size_t size, hst_error *error)
{
    return output_write_at(out, out->position, bytes, size, error);
}

hst_status output_commit(output *out, hst_error *error)
{
    int64_t copied = 0;
    if (out->scratch >= 0)
        HST_TRY(
            outcome(out, hst_descriptor_copy(out->file.descriptor, out->scratch, &copied), error));
    return outcome(out, hst_temp_file_commit(&out->file), error);
}

void output_close(output *out)
{
    if (!out->name)
        return;
    hst_temp_file_close(&out->file);
    forget(out);
    if (out->scratch >= 0)
        close(out->scratch);
    out->name = NULL;
}
