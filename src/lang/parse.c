#include "lang/parse.h"

#include "base/error.h"
#include "lang/front/parser.h"
#include "lang/front/preprocess.h"

#include <stdlib.h>

/* Apart from its caller, so that no local of a function that calls setjmp changes. */
static hst_status translate(hst_front *front, hst_ir_program **program)
{
    if (setjmp(front->escape))
        return front->status;
    *program = hst_parse_program(front, hst_preprocess(front));
    return HST_OK;
}

static bool has_all(const char *const *strings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!strings || !strings[i])
            return false;
    }
    return true;
}

hst_status hst_ir_parse(const hst_ir_source *source, hst_ir_program **program, hst_error *error)
{
    if (!program)
        return HST_FAIL_NULL(error, "the place for the program");
    *program = NULL;
    if (!source || (!source->path && !source->text))
        return HST_FAIL_NULL(error, "the source");
    if (!has_all(source->defines, source->define_count))
        return HST_FAIL_NULL(error, "a macro's definition");
    if (!has_all(source->include_folders, source->include_folder_count))
        return HST_FAIL_NULL(error, "an include folder");

    hst_front front = {
        .source = source,
        .error = error,
        .kept = hst_arena_create(),
        .scratch = hst_arena_create(),
    };
    const hst_status status = front.kept && front.scratch ? translate(&front, program)
                                                          : HST_FAIL_MEMORY(error, "the program");
    hst_arena_free(front.scratch);
    if (status != HST_OK)
        hst_arena_free(front.kept);
    return status;
}

void hst_ir_program_free(hst_ir_program *program)
{
    if (program)
        hst_arena_free(program->arena);
}
