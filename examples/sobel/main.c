/* Finds the edges in each PNG file of a folder: sobel FROM TO [DEVICE]
 *
 * Decoding, the two stages of sobel.c and encoding overlap, each on a different picture. */
#include "sobel_stages.h"

#include <hurstle.h>

#include <dirent.h>
#include <errno.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

typedef struct folders {
    const char *from;
    const char *to;
    struct dirent **files;
    int count;
} folders;

static hst_status fail(hst_error *error, hst_status status, const char *path, const char *why)
{
    snprintf(error->message, sizeof error->message, "%.3000s: %s", path, why);
    return status;
}

static hst_status read_picture(void *context, int64_t index, hst_item *item, hst_error *error)
{
    const folders *job = context;
    if (index == job->count) {
        hst_item_end(item);
        return HST_OK;
    }
    char path[PATH_MAX + NAME_MAX + 2];
    snprintf(path, sizeof path, "%s/%s", job->from, job->files[index]->d_name);
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&image, path))
        return fail(error, HST_INVALID, path, image.message);
    image.format = PNG_FORMAT_RGB;
    image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    const png_color behind = {255, 255, 255};
    void *pixels = NULL;
    hst_status status =
        hst_item_array(item, 0, (int64_t[]){image.height, image.width, 3}, &pixels, error);
    if (status == HST_OK && !png_image_finish_read(&image, &behind, pixels, 0, NULL))
        status = fail(error, HST_INVALID, path, image.message);
    png_image_free(&image);
    return status;
}

static hst_status write_picture(void *context, int64_t index, const hst_array *edges, size_t count,
                                hst_error *error)
{
    (void)count;
    const folders *job = context;
    char path[PATH_MAX + NAME_MAX + 2];
    snprintf(path, sizeof path, "%s/%s", job->to, job->files[index]->d_name);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .height = (png_uint_32)edges->shape[0],
                       .width = (png_uint_32)edges->shape[1],
                       .format = PNG_FORMAT_GRAY,
                       .flags = PNG_IMAGE_FLAG_FAST};
    if (!png_image_write_to_file(&image, path, 0, edges->data, 0, NULL))
        return fail(error, HST_IO_ERROR, path, image.message);
    return HST_OK;
}

static int is_png(const struct dirent *file)
{
    const char *suffix = strrchr(file->d_name, '.');
    return suffix && strcasecmp(suffix, ".png") == 0;
}

static hst_status open_folders(folders *job, hst_error *error)
{
    struct stat from;
    struct stat to;
    job->count = scandir(job->from, &job->files, is_png, alphasort);
    if (job->count < 0 || stat(job->from, &from) != 0)
        return fail(error, HST_INVALID, job->from, strerror(errno));
    if (job->count == 0)
        return fail(error, HST_INVALID, job->from, "there is no PNG file in it");
    if ((mkdir(job->to, 0777) != 0 && errno != EEXIST) || stat(job->to, &to) != 0)
        return fail(error, HST_IO_ERROR, job->to, strerror(errno));
    if (from.st_dev == to.st_dev && from.st_ino == to.st_ino)
        return fail(error, HST_INVALID, job->to, "the results would replace the pictures");
    return HST_OK;
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc > 4) {
        fputs("usage: sobel FROM TO [auto|cpu|cuda|opencl]\n", stderr);
        return 2;
    }
    folders job = {.from = argv[1], .to = argv[2]};
    const hst_port colour = {HST_U8, 3, {0, 0, 3}};
    hst_error error;
    hst_device *device = NULL;
    const hst_stage *grey = NULL;
    const hst_stage *edges = NULL;
    HST_SCOPED(program) program = NULL;
    HST_SCOPED(pipeline) pipeline = NULL;
    bool failed = open_folders(&job, &error) ||
                  hst_device_open(argc > 3 ? argv[3] : "auto", &device, &error) ||
                  sobel_stages_load(device, &program, &error) ||
                  hst_program_stage(program, "grey", &grey, &error) ||
                  hst_program_stage(program, "edges", &edges, &error) ||
                  hst_pipeline_create(device, NULL, &pipeline, &error) ||
                  hst_pipeline_add_source(pipeline, read_picture, &job, &colour, 1, &error) ||
                  hst_pipeline_add_stage(pipeline, grey, NULL, 0, &error) ||
                  hst_pipeline_add_stage(pipeline, edges, NULL, 0, &error) ||
                  hst_pipeline_run(pipeline, write_picture, &job, &error);
    if (failed)
        fprintf(stderr, "sobel: %s\n", error.message);
    else
        printf("%d pictures on %s\n%s", job.count, hst_device_name(device),
               hst_pipeline_report(pipeline));
    for (int i = 0; i < job.count; i++)
        free(job.files[i]);
    free(job.files);
    return failed;
}
