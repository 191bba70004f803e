/* Looking models up in the table, and the version of the format that fixes their draws. */
#include "base/error.h"
#include "base/spelling.h"
#include "simulate/model.h"

#include <string.h>

int hst_random_stream_version(void)
{
    return 1;
}

size_t hst_model_count(void)
{
    size_t count = 0;
    while (hst_catalogue[count])
        count++;
    return count;
}

const hst_model_info *hst_model_at(size_t index)
{
    return index < hst_model_count() ? &hst_catalogue[index]->info : NULL;
}

hst_status hst_model_find(const char *name, const hst_model_info **model, hst_error *error)
{
    if (!name || !model)
        return HST_FAIL_NULL(error, "the model's name, or the place for it,");
    hst_spelling nearest = {.typed = name};
    for (size_t i = 0; (*model = hst_model_at(i)); i++) {
        if (strcmp((*model)->name, name) == 0)
            return HST_OK;
        hst_spelling_offer_loosely(&nearest, (*model)->name, (*model)->summary);
    }
    return HST_FAIL(error, HST_INVALID, "there is no model '%.64s'%s", name,
                    nearest.hint[0] ? nearest.hint : "; 'hurstle models' lists them");
}
