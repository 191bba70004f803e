/* Wording a refusal: the fault, and the macros that it came through. */
#include "lang/front/front.h"

#include "base/error.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_MACRO_NOTES = 4, MESSAGE_SIZE = 768 };

hst_ir_position hst_token_site(const hst_token *token)
{
    while (token->origin)
        token = token->origin;
    return token->position;
}

void hst_front_escape(hst_front *front, hst_status status)
{
    front->status = status;
    longjmp(front->escape, 1);
}

static void add_note(char text[HST_MESSAGE_SIZE], hst_ir_position position, const char *note)
{
    const size_t used = strlen(text);
    if (!position.file || position.file->is_built_in || used + 2 >= HST_MESSAGE_SIZE)
        return;
    text[used] = '\n';
    hst_ir_position_describe(position, "note", note, text + used + 1, HST_MESSAGE_SIZE - used - 1);
}

/* Outermost first, and of a long chain the innermost few. */
static void add_macro_notes(char text[HST_MESSAGE_SIZE], const hst_token *token, int room)
{
    if (!token->origin || room == 0)
        return;
    add_macro_notes(text, token->origin, room - 1);
    char note[128];
    hst_format(note, sizeof note, "expanded from macro '%s'", token->origin->name->text);
    add_note(text, token->position, note);
}

static _Noreturn void refuse(hst_front *front, const hst_token *token, const char *message,
                             hst_ir_position other, const char *note)
{
    char text[HST_MESSAGE_SIZE];
    hst_ir_position_describe(hst_token_site(token), "error", message, text, sizeof text);
    add_macro_notes(text, token, MAX_MACRO_NOTES);
    add_note(text, other, note);
    hst_front_escape(front, HST_FAIL(front->error, HST_COMPILE_ERROR, "%s", text));
}

void hst_refuse(hst_front *front, const hst_token *token, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    refuse(front, token, message, (hst_ir_position){0}, "");
}

void hst_refuse_noting(hst_front *front, const hst_token *token, hst_ir_position other,
                       const char *note, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    refuse(front, token, message, other, note);
}
