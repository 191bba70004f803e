/* Wording a refusal: the fault, the macros that it came through, and a likelier spelling. */
#include "lang/front/front.h"

#include "base/error.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_MACRO_NOTES = 4, MAX_SPELLING = 64, SENTENCE_SIZE = 768 };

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

static _Noreturn void refuse(hst_front *front, const hst_token *token, const char *sentence,
                             hst_ir_position other, const char *note)
{
    char text[HST_MESSAGE_SIZE];
    hst_ir_position_describe(hst_token_site(token), "error", sentence, text, sizeof text);
    add_macro_notes(text, token, MAX_MACRO_NOTES);
    add_note(text, other, note);
    hst_front_escape(front, HST_FAIL(front->error, HST_COMPILE_ERROR, "%s", text));
}

void hst_refuse(hst_front *front, const hst_token *token, const char *format, ...)
{
    char sentence[SENTENCE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    refuse(front, token, sentence, (hst_ir_position){0}, "");
}

void hst_refuse_noting(hst_front *front, const hst_token *token, hst_ir_position other,
                       const char *note, const char *format, ...)
{
    char sentence[SENTENCE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    refuse(front, token, sentence, other, note);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][MAX_SPELLING + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = least(least(above[j], row[j - 1]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = least(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void hst_spelling_offer(hst_spelling *spelling, const char *name)
{
    const size_t typed_length = strlen(spelling->typed);
    const size_t length = strlen(name);
    if (typed_length > MAX_SPELLING || length > MAX_SPELLING)
        return;
    const size_t distance = edit_distance(spelling->typed, typed_length, name, length);
    if (distance == 0 || distance > typed_length / 3)
        return;
    if (spelling->hint[0] && distance >= spelling->distance)
        return;
    spelling->distance = distance;
    hst_format(spelling->hint, sizeof spelling->hint, "; did you mean '%s'?", name);
}
