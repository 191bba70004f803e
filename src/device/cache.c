/* An entry is the file KEY.hst: an image, then the SHA-256 of the key and the image. It is renamed
 * into place, so processes need no lock, and the digest catches what a crash or a bad disk leaves.
 * Its time of modification is its last use. */
#include "device/cache.h"

#include "base/error.h"
#include "base/file.h"
#include "base/temp_file.h"

#include <hurstle/cache.h>

#include <stdlib.h>
#include <string.h>

enum { KEY_LENGTH = HST_DIGEST_TEXT_SIZE - 1, NAME_SIZE = KEY_LENGTH + sizeof ".hst.XXXXXX" };
enum { COMPILER_BYTES = 8, CODE_BYTES = HST_DIGEST_SIZE - COMPILER_BYTES };

static const int64_t default_cap = INT64_C(256) << 20;
static const char format_name[] = "hurstle module 1";

typedef struct settings {
    char folder[HST_PATH_SIZE - NAME_SIZE - 1];
    int64_t cap;
    bool exists;
} settings;

typedef struct entry {
    char name[NAME_SIZE];
    hst_file_info file;
} entry;

typedef struct listing {
    entry *entries;
    size_t count;
    int64_t bytes; /* of disk that they take */
} listing;

static hst_status find_folder(settings *cache, hst_error *error)
{
    static const char *const places[][2] = {
        {"HURSTLE_CACHE", ""}, {"XDG_CACHE_HOME", "/hurstle"}, {"HOME", "/.cache/hurstle"}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *root = hst_environment(places[i][0]);
        if (!root)
            continue;
        if (!hst_format(cache->folder, sizeof cache->folder, "%s%s", root, places[i][1]))
            return HST_FAIL(error, HST_INVALID, "%s is too long for a path", places[i][0]);
        return HST_OK;
    }
    return HST_FAIL(error, HST_UNSUPPORTED, "there is no cache: set HURSTLE_CACHE or HOME");
}

/* Entries are code, so a folder that someone else controls is not used. */
static hst_status read_settings(settings *cache, hst_error *error)
{
    const char *cap = hst_environment("HURSTLE_CACHE_BYTES");
    cache->cap = default_cap;
    if (cap && !hst_parse_count(cap, &cache->cap))
        return HST_FAIL(error, HST_INVALID, "HURSTLE_CACHE_BYTES is '%s', not a count of bytes",
                        cap);
    HST_TRY(find_folder(cache, error));
    hst_file_info info;
    cache->exists = hst_file_describe(cache->folder, &info);
    if (cache->exists && !info.is_folder)
        return HST_FAIL(error, HST_IO_ERROR, "the cache %s is not a folder", cache->folder);
    if (cache->exists && !info.is_private)
        return HST_FAIL(
            error, HST_IO_ERROR,
            "the cache %s is not used, since it is another user's or anyone may write it",
            cache->folder);
    return HST_OK;
}

/* Also takes the partial file that a killed writer left. Other files are not ours to touch. */
static bool is_entry(const char *name)
{
    if (strncmp(name, HST_TEMP_PREFIX, strlen(HST_TEMP_PREFIX)) == 0)
        return strlen(name) < NAME_SIZE;
    if (strspn(name, "0123456789abcdef") != KEY_LENGTH)
        return false;
    const char *rest = name + KEY_LENGTH;
    return strcmp(rest, ".hst") == 0 ||
           (strncmp(rest, ".hst.", 5) == 0 && strlen(name) == NAME_SIZE - 1);
}

static hst_status list_entry(void *context, const char *path, const char *name, hst_error *error)
{
    listing *found = context;
    entry next;
    if (!is_entry(name) || !hst_file_describe(path, &next.file) || !next.file.is_regular)
        return HST_OK;
    entry *entries = realloc(found->entries, (found->count + 1) * sizeof *entries);
    if (!entries)
        return HST_FAIL_MEMORY(error, "the cache's list");
    hst_format(next.name, sizeof next.name, "%s", name);
    entries[found->count++] = next;
    found->entries = entries;
    found->bytes += next.file.disk_bytes;
    return HST_OK;
}

static int by_age(const void *a, const void *b)
{
    int64_t first = ((const entry *)a)->file.modified;
    int64_t second = ((const entry *)b)->file.modified;
    return (first > second) - (first < second);
}

/* Removes the least recently used entries until `keep` bytes are left; all, if it is negative. */
static hst_status shrink(const settings *cache, int64_t keep, hst_error *error)
{
    listing found = {0};
    hst_status status = hst_folder_visit(cache->folder, list_entry, &found, error);
    if (found.count > 0)
        qsort(found.entries, found.count, sizeof *found.entries, by_age);
    for (size_t i = 0; status == HST_OK && i < found.count && found.bytes > keep; i++) {
        char path[HST_PATH_SIZE];
        hst_format(path, sizeof path, "%s/%s", cache->folder, found.entries[i].name);
        status = hst_file_remove(path, error);
        found.bytes -= found.entries[i].file.disk_bytes;
    }
    free(found.entries);
    return status;
}

hst_digest hst_cache_key(const char *compiler, const char *source, const char *options)
{
    const char *parts[] = {format_name, compiler, options, source};
    hst_hash hash = hst_hash_start();
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        hst_hash_add(&hash, parts[i], strlen(parts[i]) + 1);
    return hst_hash_finish(&hash);
}

hst_digest hst_cache_code_key(const char *target, const char *compiler, const char *source,
                              const char *options)
{
    hst_digest key = hst_cache_key(target, source, options);
    const hst_digest of_compiler = hst_cache_key(compiler, "", "");
    memcpy(key.bytes + CODE_BYTES, of_compiler.bytes, COMPILER_BYTES);
    return key;
}

bool hst_cache_find_any_compiler(hst_digest *key)
{
    settings cache;
    if (read_settings(&cache, NULL) != HST_OK)
        return false;
    char wanted[HST_DIGEST_TEXT_SIZE];
    hst_digest_text(key, wanted);
    listing found = {0};
    hst_folder_visit(cache.folder, list_entry, &found, NULL);
    const entry *latest = NULL;
    for (size_t i = 0; i < found.count; i++) {
        const entry *next = &found.entries[i];
        if (strncmp(next->name, wanted, (size_t)2 * CODE_BYTES) == 0 &&
            (!latest || by_age(next, latest) > 0))
            latest = next;
    }
    for (size_t i = CODE_BYTES; latest && i < HST_DIGEST_SIZE; i++) {
        const char digits[] = {latest->name[2 * i], latest->name[2 * i + 1], '\0'};
        key->bytes[i] = (unsigned char)strtol(digits, NULL, 16);
    }
    free(found.entries);
    return latest != NULL;
}

static void name_entry(const settings *cache, const hst_digest *key, char path[HST_PATH_SIZE])
{
    char text[HST_DIGEST_TEXT_SIZE];
    hst_digest_text(key, text);
    hst_format(path, HST_PATH_SIZE, "%s/%s.hst", cache->folder, text);
}

static hst_digest checksum(const hst_digest *key, const char *image, size_t size)
{
    hst_hash hash = hst_hash_start();
    hst_hash_add(&hash, key->bytes, sizeof key->bytes);
    hst_hash_add(&hash, image, size);
    return hst_hash_finish(&hash);
}

bool hst_cache_load(const hst_digest *key, hst_bytes *image)
{
    settings cache;
    if (read_settings(&cache, NULL) != HST_OK || cache.cap == 0)
        return false;
    char path[HST_PATH_SIZE];
    name_entry(&cache, key, path);
    hst_file_info file;
    if (!hst_file_describe(path, &file) || !file.is_regular || !file.is_private ||
        hst_file_read(path, image, NULL) != HST_OK)
        return false;
    if (image->size > HST_DIGEST_SIZE) {
        image->size -= HST_DIGEST_SIZE;
        hst_digest expected = checksum(key, image->data, image->size);
        if (memcmp(image->data + image->size, expected.bytes, HST_DIGEST_SIZE) == 0) {
            image->data[image->size] = '\0';
            hst_file_touch(path);
            return true;
        }
    }
    hst_bytes_free(image);
    return false;
}

void hst_cache_store(const hst_digest *key, const hst_bytes *image)
{
    settings cache;
    if (read_settings(&cache, NULL) != HST_OK || (int64_t)image->size + HST_DIGEST_SIZE > cache.cap)
        return;
    if (!cache.exists && hst_folder_create(cache.folder, NULL) != HST_OK)
        return;
    char path[HST_PATH_SIZE];
    name_entry(&cache, key, path);
    hst_digest digest = checksum(key, image->data, image->size);
    hst_bytes contents = {0};
    if (hst_bytes_append(&contents, image->data, image->size) &&
        hst_bytes_append(&contents, digest.bytes, sizeof digest.bytes) &&
        hst_file_write(path, contents.data, contents.size, NULL) == HST_OK)
        shrink(&cache, cache.cap, NULL);
    hst_bytes_free(&contents);
}

hst_status hst_cache_describe(hst_cache_info *info, hst_error *error)
{
    settings cache;
    HST_TRY(read_settings(&cache, error));
    listing found = {0};
    hst_status status =
        cache.exists ? hst_folder_visit(cache.folder, list_entry, &found, error) : HST_OK;
    free(found.entries);
    HST_TRY(status);
    hst_cache_info full = {
        .entries = (int64_t)found.count, .bytes = found.bytes, .cap_bytes = cache.cap};
    hst_format(full.path, sizeof full.path, "%s", cache.folder);
    return hst_info_write(info, &full, sizeof full, "hst_cache_info", error);
}

hst_status hst_cache_clear(hst_error *error)
{
    settings cache;
    HST_TRY(read_settings(&cache, error));
    return cache.exists ? shrink(&cache, -1, error) : HST_OK;
}
