#include "base/error.h"
#include "base/json_write.h"
#include "base/size.h"
#include "commands/commands.h"
#include "support/arguments.h"

#include <math.h>
#include <stdio.h>

/* A device, or with `reason`, a device or a whole back end that cannot be used. */
typedef struct listing {
    char name[32];
    hst_device_kind kind;
    const char *reason;
    bool is_auto;
    hst_device_info info;
} listing;

static void print_text(const listing *device)
{
    const double gibibyte = 1 << 30;
    const hst_device_info *info = &device->info;
    if (device->reason) {
        printf("%-10snot available: %s\n", device->name, device->reason);
        return;
    }
    printf("%-10s%s%s\n", device->name, info->model, device->is_auto ? " (auto picks this)" : "");
    printf("%10s%.1f GiB of memory", "", (double)info->total_bytes / gibibyte);
    if (info->free_bytes >= 0)
        printf(", %.1f free", (double)info->free_bytes / gibibyte);
    static const char *const units[] = {"threads", "multiprocessors", "compute units"};
    printf("; %d %s", info->multiprocessors, units[device->kind]);
    if (device->kind == HST_DEVICE_CUDA)
        printf("; compute capability %d.%d", info->compute_major, info->compute_minor);
    printf("; %s\n", info->has_f64 ? "f32 and f64" : "f32 only");
    if (device->kind == HST_DEVICE_CPU)
        printf("%10svector level: %s\n", "", info->driver);
    else
        printf("%10sdriver: %s\n%10s%s: %s\n", "", info->driver, "",
               info->has_compiler ? "compiler" : "cannot compile kernels", info->compiler);
}

static void print_json(hst_json *out, const listing *device)
{
    const hst_device_info *info = &device->info;
    hst_json_open(out, NULL, '{');
    hst_json_text(out, "name", device->name);
    hst_json_text(out, "kind", hst_device_kind_name(device->kind));
    hst_json_bool(out, "available", !device->reason);
    if (device->reason) {
        hst_json_text(out, "reason", device->reason);
    } else {
        char capability[32];
        snprintf(capability, sizeof capability, "%d.%d", info->compute_major, info->compute_minor);
        hst_json_bool(out, "auto", device->is_auto);
        hst_json_text(out, "model", info->model);
        hst_json_bool(out, "is_gpu", info->is_gpu);
        hst_json_bool(out, "has_f64", info->has_f64);
        hst_json_number(out, "total_bytes", (double)info->total_bytes);
        hst_json_number(out, "free_bytes", info->free_bytes < 0 ? NAN : (double)info->free_bytes);
        hst_json_number(out, "multiprocessors", info->multiprocessors);
        hst_json_text(out, "compute_capability",
                      device->kind == HST_DEVICE_CUDA ? capability : NULL);
        hst_json_text(out, "driver", info->driver);
        hst_json_bool(out, "has_compiler", info->has_compiler);
        hst_json_text(out, "compiler", info->compiler);
    }
    hst_json_close(out, '}');
}

static void print_listing(hst_json *out, const listing *device)
{
    if (out)
        print_json(out, device);
    else
        print_text(device);
}

static void list_kind(hst_json *out, hst_device_kind kind, const hst_device *automatic)
{
    hst_error fault;
    listing entry = {.kind = kind, .reason = fault.message, .info.size = sizeof entry.info};
    snprintf(entry.name, sizeof entry.name, "%s", hst_device_kind_name(kind));
    int count = 0;
    if (hst_device_count(kind, &count, &fault) != HST_OK) {
        print_listing(out, &entry);
        return;
    }
    for (int i = 0; i < count; i++) {
        if (kind != HST_DEVICE_CPU)
            snprintf(entry.name, sizeof entry.name, "%s:%d", hst_device_kind_name(kind), i);
        hst_device *device = NULL;
        bool usable = hst_device_open(entry.name, &device, &fault) == HST_OK &&
                      hst_device_describe(device, &entry.info, &fault) == HST_OK;
        entry.reason = usable ? NULL : fault.message;
        entry.is_auto = device == automatic;
        print_listing(out, &entry);
    }
}

hst_status command_devices(char **argv, hst_error *error)
{
    bool as_json = false;
    const flag flags[] = {{"--json", NULL, "print an array of objects", .given = &as_json}};
    const option_spec spec = {
        .command = "devices",
        .usage = "[--json]",
        .description = "Lists the names that --device takes. For a missing back end it says why, "
                       "and what to install.",
        .flags = flags,
        .flag_count = HST_COUNT(flags),
    };
    word_list operands = {0};
    bool helped = false;
    HST_TRY(arguments_parse(&spec, argv, &operands, &helped, error));
    if (helped)
        return HST_OK;

    hst_device *automatic = NULL;
    HST_TRY(hst_device_open("auto", &automatic, error));
    hst_json out = {.file = stdout};
    if (as_json)
        hst_json_open(&out, NULL, '[');
    for (hst_device_kind kind = HST_DEVICE_CPU; kind <= HST_DEVICE_OPENCL; kind++)
        list_kind(as_json ? &out : NULL, kind, automatic);
    if (as_json)
        hst_json_close(&out, ']');
    return HST_OK;
}
