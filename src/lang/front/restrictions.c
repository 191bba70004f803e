/* What C allows and Stage C does not, each with what to write instead. */
#include "lang/front/parser.h"

/* Beyond this many accesses in a statement, comparing them all would take quadratic time. */
enum { MAX_ACCESSES_COMPARED = 2048 };

static const char pointers[] = "Stage C has no pointers; declare arrays with their extents, as in "
                               "'float x[n]', index them, and pass structs by value";

/* Each word has a space on both sides. */
static const struct {
    const char *names;
    const char *advice;
} restrictions[] = {
    {" goto ", "Stage C has no goto; use break, continue, a flag or a helper that returns"},
    {" -> NULL restrict uintptr_t intptr_t ", pointers},
    {" union ", "Stage C has no unions; use a struct, or separate variables"},
    {" volatile ", "Stage C has no volatile, as iterations may not communicate; remove it"},
    {" _Atomic ", "Stage C has no atomic types; add to an output with HST_ADD(element, value)"},
    {" _Complex ", "Stage C has no complex types; use a struct of two floats"},
    {" _Generic ", "Stage C has no _Generic; name the function for the type, such as sqrtf"},
    {" extern ", "Stage C has no extern; define it as static, here or in an included header"},
    {" _Thread_local ", "Stage C has no mutable globals; use a local variable"},
    {" _Alignas _Noreturn ", "Stage C has no such specifier; remove it"},
    {" asm __asm__ ", "Stage C has no assembly; write it in C"},
    {" malloc calloc realloc aligned_alloc alloca free ",
     "Stage C has no allocation; use a local array of fixed size, or an output array"},
    {" printf fprintf sprintf snprintf puts fputs putchar fputc scanf fscanf getchar fgets fopen "
     "fclose fread fwrite fflush perror FILE stdin stdout stderr ",
     "Stage C has no I/O; write to an output array, or state what must hold with HST_ASSERT"},
    {" exit abort _Exit ", "a stage cannot end the program; use HST_ASSERT to fail the launch"},
    {" rand srand random drand48 ", "Stage C has no generator with a hidden state; call "
                                    "hst_uniform(seed, stream, index) or hst_normal"},
    {" memcpy memmove memset memcmp strlen qsort ",
     "this function takes pointers, which Stage C does not have; write a loop"},
    {" frexp frexpf modf modff remquo remquof sincos sincosf ",
     "this function returns a result through a pointer, which Stage C does not have; use logb, "
     "trunc, remainder, or sin and cos"},
    {" INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN CHAR_BIT ", "this needs #include <limits.h>"},
    {" FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON ", "this needs #include <float.h>"},
    {" HST_ELEMENTWISE bool true false size_t int8_t int16_t int32_t int64_t uint8_t uint16_t "
     "uint32_t uint64_t hst_real ",
     "this needs #include <hurstle/stage.h>"},
};

static bool lists(const char *names, const hst_name *name)
{
    for (const char *at = names + 1; (at = strstr(at, name->text)); at++) {
        if (at[-1] == ' ' && at[name->length] == ' ')
            return true;
    }
    return false;
}

void hst_refuse_unsupported(hst_parser *p, const hst_token *token)
{
    const char *text = token->name->text;
    if (token->kind == HST_TOKEN_STRING)
        hst_refuse(p->front, token, "Stage C has no strings; use a static const table of numbers");
    if (token->kind == HST_TOKEN_STRAY && (text[0] == '"' || text[0] == '\''))
        hst_refuse(p->front, token, "this %c is not closed on its line", text[0]);
    if (token->kind == HST_TOKEN_STRAY && text[0] > ' ' && text[0] <= '~')
        hst_refuse(p->front, token, "stray '%c' in the program", text[0]);
    if (token->kind == HST_TOKEN_STRAY)
        hst_refuse(p->front, token, "stray byte 0x%02X; outside comments, write plain ASCII",
                   (unsigned char)text[0]);
    if (token->kind == HST_TOKEN_END || token->name->symbol || token->name->macro)
        return;
    for (size_t i = 0; i < sizeof restrictions / sizeof restrictions[0]; i++) {
        if (lists(restrictions[i].names, token->name))
            hst_refuse(p->front, token, "'%s': %s", text, restrictions[i].advice);
    }
    if (lists(" HST_STAGE HST_MODEL HST_PARALLEL HST_REQUIRE HST_ASSERT HST_ADD ", token->name))
        hst_refuse(p->front, token, "'%s': this needs #include <hurstle/stage.h>", text);
}

void hst_refuse_pointer(hst_parser *p, const hst_token *token)
{
    hst_refuse(p->front, token, "%s", pointers);
}

void hst_check_write(hst_parser *p, const hst_token *token, hst_variable *variable)
{
    const hst_ir_variable *ir = &variable->ir;
    const char *note = "it is declared here";
    if (ir->is_const)
        hst_refuse_noting(p->front, token, ir->position, note,
                          "cannot write '%s', which is const%s", ir->name,
                          ir->storage == HST_IR_PARAMETER && ir->type->rank
                              ? "; drop the const to make it an output"
                              : "");
    if (ir->storage == HST_IR_COUNTER)
        hst_refuse_noting(p->front, token, ir->position, note,
                          "cannot change '%s', the counter of a parallel loop; copy it to a local "
                          "variable",
                          ir->name);
    if (hst_is_in_prologue(p) && !ir->is_temporary)
        hst_refuse(p->front, token,
                   "outside its parallel loops a stage cannot change '%s'; declare a new scalar "
                   "with the value, which a helper may work out",
                   ir->name);
    const bool is_shared_array = ir->storage == HST_IR_PARAMETER && ir->type->rank;
    if (variable->parallel_depth < p->parallel_depth && !is_shared_array)
        hst_refuse_noting(p->front, token, ir->position, note,
                          "cannot write '%s' from a parallel loop, whose iterations all share it; "
                          "declare it inside the loop, or sum into an output array with "
                          "HST_ADD(element, value)",
                          ir->name);
    variable->writes++;
}

static void add_access(hst_parser *p, const hst_token *token, hst_variable *variable, bool is_write)
{
    if (p->is_unevaluated)
        return;
    p->accesses = hst_front_grow(p->front, p->accesses, p->access_count, &p->access_capacity,
                                 sizeof(hst_access));
    p->accesses[p->access_count++] = (hst_access){variable, token, is_write};
    if (is_write)
        p->last_write = p->access_count;
}

void hst_access_note(hst_parser *p, const hst_token *token, hst_variable *variable, bool is_write)
{
    if (hst_is_scalar(variable->ir.type))
        add_access(p, token, variable, is_write);
}

void hst_access_note_part(hst_parser *p, const hst_operand *place, bool is_write)
{
    if (place->expr && place->expr->variable)
        add_access(p, place->span.first, hst_variable_of(place->expr->variable), is_write);
}

void hst_access_check(hst_parser *p, size_t left, size_t right)
{
    if (p->last_write <= left || p->access_count - left > MAX_ACCESSES_COMPARED)
        return;
    p->mark++;
    for (size_t i = left; i < right; i++) {
        const hst_access *access = &p->accesses[i];
        *(access->is_write ? &access->variable->write_mark : &access->variable->read_mark) =
            p->mark;
    }
    for (size_t i = right; i < p->access_count; i++) {
        const hst_access *access = &p->accesses[i];
        if (access->variable->write_mark == p->mark ||
            (access->is_write && access->variable->read_mark == p->mark))
            hst_refuse(p->front, access->token,
                       "'%s' is both changed and used here, in an order that C does not define; "
                       "change it in a statement of its own",
                       access->variable->ir.name);
    }
}
