/* Files and folders. */
#ifndef HST_BASE_FILE_H
#define HST_BASE_FILE_H

#include "base/text.h"

enum { HST_PATH_SIZE = 4096 };

typedef struct hst_file_info {
    int64_t bytes;
    int64_t disk_bytes; /* in whole blocks, and no fewer than `bytes` */
    int64_t modified;   /* nanoseconds since 1970 */
    bool is_folder;
    bool is_regular;
    bool is_private; /* this user's, and not writable by everyone */
} hst_file_info;

/* False if there is no such file. It follows links. */
bool hst_file_describe(const char *path, hst_file_info *info);

/* Reads up to 1 GiB into `bytes`, which owns nothing before, and nothing after a failure. */
hst_status hst_file_read(const char *path, hst_bytes *bytes, hst_error *error);

/* Writes a user's file, complete or not at all, and waits for the disk. temp_file.h says what
 * becomes of links, devices and a file that is replaced. */
hst_status hst_file_save(const char *path, const void *data, size_t size, hst_error *error);

/* Writes a file of the library's own, complete or not at all, which only this user may read. */
hst_status hst_file_write(const char *path, const void *data, size_t size, hst_error *error);

/* A file that is already gone is no failure. */
hst_status hst_file_remove(const char *path, hst_error *error);

/* Sets the time of modification to now, if it can. */
void hst_file_touch(const char *path);

/* Creates a folder and those above it, for this user alone. */
hst_status hst_folder_create(const char *path, hst_error *error);

/* Creates a new private folder under $TMPDIR or /tmp. No program takes its path for an option. */
hst_status hst_folder_create_temporary(char path[HST_PATH_SIZE], hst_error *error);

/* Removes a folder and the files directly in it, as far as it can. */
void hst_folder_remove(const char *path);

/* Calls `visit` for each entry but "." and "..", and stops at its first failure. */
typedef hst_status hst_folder_visitor(void *context, const char *path, const char *name,
                                      hst_error *error);
hst_status hst_folder_visit(const char *path, hst_folder_visitor *visit, void *context,
                            hst_error *error);

#endif
