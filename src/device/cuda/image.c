/* The driver lists kernels and parameters only from CUDA 12.4, and tells the count of parameters
 * only by failing a call. Yet it reads as many arguments as the kernel takes, however many it was
 * given. So they are read here: from PTX's `.entry` directives, or from a cubin's symbols and its
 * `.nv.info.<kernel>` sections. Those are not documented, so they are believed only if they add up.
 */
#include "device/cuda/image.h"

#include "base/elf.h"
#include "base/error.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MACHINE_CUDA = 190,
    SYMBOL_IS_KERNEL = 0x10,
    /* A record is a format, an attribute, and 16 bits: a value, or the length of what follows. */
    RECORD_HEAD = 4,
    FORMAT_SIZED = 4,
    ATTRIBUTE_PARAMETER = 0x17,
    ATTRIBUTE_LARGE_PARAMETER = 0x45,
    ATTRIBUTE_PARAMETER_BYTES = 0x19,
    PARAMETER_RECORD = 12,
};

typedef struct parameters {
    int count;
    uint32_t sizes[HST_MAX_ARGUMENTS];
} parameters;

static hst_status add_kernel(hst_module *module, const char *name, size_t length,
                             const parameters *known, hst_error *error)
{
    hst_kernel *kernel = NULL;
    HST_TRY(hst_module_add_kernel(module, name, length, &kernel, error));
    if (!known)
        return HST_OK;
    kernel->parameter_sizes = malloc(sizeof known->sizes);
    if (!kernel->parameter_sizes)
        return HST_FAIL_MEMORY(error, "a kernel's parameters");
    memcpy(kernel->parameter_sizes, known->sizes, sizeof known->sizes);
    kernel->parameter_count = known->count;
    return HST_OK;
}

static uint32_t read_16(const unsigned char *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

/* A parameter's record has its position at byte 4, its offset at 6, and its size after that. */
static bool read_records(const unsigned char *records, size_t size, parameters *found)
{
    uint32_t stated_bytes = 0;
    uint32_t end = 0;
    for (size_t at = 0; at + RECORD_HEAD <= size;) {
        const unsigned char *body = records + at + RECORD_HEAD;
        int attribute = records[at + 1];
        uint32_t value = read_16(records + at + 2);
        uint32_t length = records[at] == FORMAT_SIZED ? value : 0;
        at += RECORD_HEAD + length;
        if (at > size)
            return false;
        if (attribute == ATTRIBUTE_PARAMETER_BYTES)
            stated_bytes = value;
        if (attribute != ATTRIBUTE_PARAMETER && attribute != ATTRIBUTE_LARGE_PARAMETER)
            continue;
        if (length != PARAMETER_RECORD || read_16(body + 4) >= HST_MAX_ARGUMENTS)
            return false;
        uint32_t bytes =
            attribute == ATTRIBUTE_PARAMETER ? read_16(body + 10) >> 2 : read_16(body + 8);
        found->sizes[read_16(body + 4)] = bytes;
        if (++found->count > HST_MAX_ARGUMENTS)
            return false;
        if (read_16(body + 6) + bytes > end)
            end = read_16(body + 6) + bytes;
    }
    for (int i = 0; i < found->count; i++)
        if (found->sizes[i] == 0)
            return false;
    return found->count > 0 && end == stated_bytes;
}

static hst_status read_cubin(hst_module *module, hst_error *error)
{
    hst_elf elf;
    HST_TRY(hst_elf_open(&module->image, &elf, error));
    if (elf.machine != MACHINE_CUDA)
        return HST_FAIL(error, HST_INVALID, "the image is an ELF file, but not a cubin");
    hst_elf_function function;
    for (size_t cursor = 0; hst_elf_next_function(&elf, ".symtab", &cursor, &function);) {
        if (!(function.other & SYMBOL_IS_KERNEL))
            continue;
        size_t size = 0;
        const unsigned char *records = hst_elf_section(&elf, ".nv.info.", function.name, &size);
        parameters found = {0};
        bool is_known = records && read_records(records, size, &found);
        HST_TRY(add_kernel(module, function.name, strlen(function.name), is_known ? &found : NULL,
                           error));
    }
    return HST_OK;
}

typedef struct token {
    const char *text;
    size_t length; /* 0 at the end */
} token;

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%';
}

/* A word, which may start with a dot; a string; or one other character. Comments are skipped. */
static token next_token(const char **cursor)
{
    const char *at = *cursor;
    for (;;) {
        at += strspn(at, " \t\r\n");
        if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *close = strstr(at + 2, "*/");
            at = close ? close + 2 : at + strlen(at);
        } else {
            break;
        }
    }
    size_t length = *at != '\0';
    if (*at == '"') {
        length += strcspn(at + 1, "\"\n");
        length += at[length] == '"';
    } else if (*at == '.' || is_word_character(*at)) {
        while (is_word_character(at[length]))
            length++;
    }
    *cursor = at + length;
    return (token){at, length};
}

static bool is(token lexeme, const char *text)
{
    return lexeme.length == strlen(text) && memcmp(lexeme.text, text, lexeme.length) == 0;
}

/* The bytes of a type such as .u64 or .f32, or 0 for any other word. */
static uint32_t type_size(token lexeme)
{
    if (lexeme.length < 3 || lexeme.text[0] != '.' || !strchr("bsuf", lexeme.text[1]))
        return 0;
    char *end = NULL;
    unsigned long bits = strtoul(lexeme.text + 2, &end, 10);
    return end == lexeme.text + lexeme.length ? (uint32_t)bits / 8 : 0;
}

/* Reads `( .param [.align 8] .b8 name[16], ... )`. */
static bool read_parameter_list(const char *cursor, parameters *found)
{
    if (!is(next_token(&cursor), "("))
        return false;
    for (token lexeme = next_token(&cursor); !is(lexeme, ")"); lexeme = next_token(&cursor)) {
        if (lexeme.length == 0 || is(lexeme, ".v2") || is(lexeme, ".v4"))
            return false;
        if (is(lexeme, ".param") && ++found->count > HST_MAX_ARGUMENTS)
            return false;
        if (found->count == 0)
            return false;
        uint32_t *size = &found->sizes[found->count - 1];
        if (type_size(lexeme))
            *size = type_size(lexeme);
        else if (is(lexeme, "["))
            *size *= (uint32_t)strtoul(next_token(&cursor).text, NULL, 0);
    }
    for (int i = 0; i < found->count; i++)
        if (found->sizes[i] == 0)
            return false;
    return true;
}

static hst_status read_ptx(hst_module *module, hst_error *error)
{
    const char *cursor = module->image.data;
    if (!is(next_token(&cursor), ".version"))
        return HST_FAIL(error, HST_INVALID, "the image is neither PTX nor a cubin");
    for (token lexeme = next_token(&cursor); lexeme.length > 0; lexeme = next_token(&cursor)) {
        if (!is(lexeme, ".entry"))
            continue;
        token name = next_token(&cursor);
        /* A kernel may be declared before it is defined. */
        bool is_new = true;
        for (size_t i = 0; i < module->kernel_count; i++)
            is_new = is_new && !is(name, module->kernels[i].name);
        parameters found = {0};
        bool is_known = read_parameter_list(cursor, &found);
        if (is_new)
            HST_TRY(add_kernel(module, name.text, name.length, is_known ? &found : NULL, error));
    }
    return HST_OK;
}

hst_status hst_cuda_read_image(hst_module *module, hst_error *error)
{
    return hst_is_elf(&module->image) ? read_cubin(module, error) : read_ptx(module, error);
}
