/* The one way to write a file: it takes its place only once it is complete. Until then it has no
 * name, so that even a killed process leaves nothing behind. On a file system that cannot do that
 * it has a hidden name, `.hurstle-*.part`.
 *
 * A link is followed. A file that is replaced must be writable, and hands on its permissions and,
 * if it may, its owner; what replaces it is synced first. A FIFO, a device and the file that is
 * standard output are written in place.
 *
 * The calls that give an int give 0 or an errno value. */
#ifndef HST_BASE_TEMP_FILE_H
#define HST_BASE_TEMP_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HST_TEMP_PREFIX ".hurstle-"

enum {
    /* For this user alone. It replaces whatever has the name, even a link or a FIFO. */
    HST_TEMP_PRIVATE = 1,
    /* A new file is synced too, and then its folder. */
    HST_TEMP_DURABLE = 2,
    /* It replaces nothing: the commit gives EEXIST if the name is taken. */
    HST_TEMP_EXCLUSIVE = 4,
    /* It has a hidden name on any file system, with the target's name in it. */
    HST_TEMP_NAMED = 8,
};

typedef struct hst_temp_file {
    int descriptor;
    int flags;
    bool is_in_place;
    bool will_sync;
    int64_t in_turn;  /* bytes from the start that were written in order */
    int64_t flushing; /* those of them that are on their way to the disk */
    char target[PATH_MAX];
    char hidden[PATH_MAX]; /* empty while the file has no name */
} hst_temp_file;

/* A NULL `path` is standard output. If the file gets a hidden name, `on_named` (which may be NULL)
 * is called before any signal can reach this thread, so that the caller can arrange to remove it.
 * Call hst_temp_file_close in the end, whatever this gives. */
int hst_temp_file_open(hst_temp_file *file, const char *path, int flags, void (*on_named)(void));

/* Asks for the room of a file that will have at least `size` bytes, which makes writes cheaper. */
void hst_temp_file_reserve(const hst_temp_file *file, int64_t size);

/* For a file that is not written in place. One that will be synced starts for the disk as it grows,
 * so that the commit has little to wait for. */
int hst_temp_file_write(hst_temp_file *file, int64_t offset, const void *bytes, size_t size);

/* Closes the descriptor and puts the file in its place. */
int hst_temp_file_commit(hst_temp_file *file);

/* Discards a file that was not committed. */
void hst_temp_file_close(hst_temp_file *file);

/* Unlike realpath, this follows a link to a file that does not exist yet. */
int hst_path_follow_links(const char *path, char target[PATH_MAX]);

#endif
