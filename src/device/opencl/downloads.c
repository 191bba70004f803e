#include "device/opencl/downloads.h"

#include "base/thread.h"

#include <stdlib.h>

typedef struct span {
    uintptr_t low;
    uintptr_t high;
} span;

typedef struct download {
    struct download *next;
    span bytes;
    cl_event done;
} download;

static hst_mutex lock = HST_MUTEX_INIT;
static download *oldest;
static download **end = &oldest;

static span span_of(const hst_transfer *transfer, const hst_place *host)
{
    uintptr_t low = (uintptr_t)host->data + (uintptr_t)host->offset;
    return (span){low, low + (uintptr_t)((transfer->rows - 1) * host->pitch + transfer->width)};
}

/* One that failed is over too, and its stream reports the fault. */
static bool is_over(const download *entry)
{
    bool done = false;
    hst_opencl_streams.query_mark(NULL, entry->done, &done, NULL);
    return done;
}

static void forget(download **link)
{
    download *entry = *link;
    *link = entry->next;
    if (!*link)
        end = link;
    hst_opencl.clReleaseEvent(entry->done);
    free(entry);
}

hst_status hst_opencl_note_download(const hst_transfer *transfer, cl_event done, hst_error *error)
{
    download *entry = malloc(sizeof *entry);
    if (!entry) {
        hst_status status = HST_OPENCL(error, clWaitForEvents, 1, &done);
        hst_opencl.clReleaseEvent(done);
        return status;
    }
    *entry = (download){NULL, span_of(transfer, &transfer->to), done};
    hst_lock(&lock);
    while (oldest && is_over(oldest))
        forget(&oldest);
    *end = entry;
    end = &entry->next;
    hst_unlock(&lock);
    return HST_OK;
}

/* The event of an unfinished download into `bytes`, retained, or else NULL. */
static hst_status find_unfinished(span bytes, cl_event *found, hst_error *error)
{
    *found = NULL;
    for (download **link = &oldest; *link;) {
        if ((*link)->bytes.high <= bytes.low || bytes.high <= (*link)->bytes.low) {
            link = &(*link)->next;
        } else if (is_over(*link)) {
            forget(link);
        } else {
            *found = (*link)->done;
            return HST_OPENCL(error, clRetainEvent, *found);
        }
    }
    return HST_OK;
}

hst_status hst_opencl_await_downloads(const hst_transfer *upload, hst_error *error)
{
    for (;;) {
        cl_event done = NULL;
        hst_lock(&lock);
        hst_status status = find_unfinished(span_of(upload, &upload->from), &done, error);
        hst_unlock(&lock);
        if (status != HST_OK || !done)
            return status;
        status = HST_OPENCL(error, clWaitForEvents, 1, &done);
        hst_opencl.clReleaseEvent(done);
        HST_TRY(status);
    }
}
