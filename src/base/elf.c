#include "base/elf.h"

#include "base/error.h"

#include <elf.h>
#include <string.h>

static Elf64_Ehdr header_of(const hst_bytes *image)
{
    Elf64_Ehdr header;
    memcpy(&header, image->data, sizeof header);
    return header;
}

static bool holds(const hst_bytes *image, uint64_t offset, uint64_t size)
{
    return offset <= image->size && size <= image->size - offset;
}

/* One past the table is an empty section. */
static Elf64_Shdr section_at(const hst_bytes *image, size_t index)
{
    Elf64_Ehdr header = header_of(image);
    Elf64_Shdr section = {0};
    if (index < header.e_shnum)
        memcpy(&section, image->data + header.e_shoff + index * sizeof section, sizeof section);
    return section;
}

static const char *string_at(const hst_bytes *image, size_t table, uint64_t offset)
{
    Elf64_Shdr strings = section_at(image, table);
    if (strings.sh_type != SHT_STRTAB || offset >= strings.sh_size)
        return "";
    return image->data + strings.sh_offset + offset;
}

/* A processor's own section types may take no room in the file, as shared memory does. */
static bool takes_room(const Elf64_Shdr *section)
{
    return section->sh_type != SHT_NOBITS && section->sh_type < SHT_LOPROC;
}

static bool is_complete(const hst_bytes *image)
{
    if (image->size < sizeof(Elf64_Ehdr))
        return false;
    Elf64_Ehdr header = header_of(image);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
        header.e_shentsize != sizeof(Elf64_Shdr) ||
        !holds(image, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)) ||
        !holds(image, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)))
        return false;
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section = section_at(image, i);
        if (takes_room(&section) && !holds(image, section.sh_offset, section.sh_size))
            return false;
    }
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, image->data + header.e_phoff + i * sizeof segment, sizeof segment);
        if (!holds(image, segment.p_offset, segment.p_filesz))
            return false;
    }
    return true;
}

bool hst_is_elf(const hst_bytes *image)
{
    return image->size >= SELFMAG && memcmp(image->data, ELFMAG, SELFMAG) == 0;
}

hst_status hst_elf_open(const hst_bytes *image, hst_elf *elf, hst_error *error)
{
    if (!hst_is_elf(image) || !is_complete(image))
        return HST_FAIL(error, HST_INVALID, "the image of %zu bytes is not a whole 64-bit ELF file",
                        image->size);
    *elf = (hst_elf){image, header_of(image).e_machine};
    return HST_OK;
}

static bool find_section(const hst_bytes *image, const char *prefix, const char *name,
                         Elf64_Shdr *section)
{
    Elf64_Ehdr header = header_of(image);
    size_t length = strlen(prefix);
    for (size_t i = 0; i < header.e_shnum; i++) {
        *section = section_at(image, i);
        const char *found = string_at(image, header.e_shstrndx, section->sh_name);
        if (strncmp(found, prefix, length) == 0 && strcmp(found + length, name) == 0)
            return holds(image, section->sh_offset, section->sh_size);
    }
    return false;
}

const unsigned char *hst_elf_section(const hst_elf *elf, const char *prefix, const char *name,
                                     size_t *size)
{
    Elf64_Shdr section;
    if (!find_section(elf->image, prefix, name, &section))
        return NULL;
    *size = section.sh_size;
    return (const unsigned char *)elf->image->data + section.sh_offset;
}

bool hst_elf_next_function(const hst_elf *elf, const char *table, size_t *cursor,
                           hst_elf_function *function)
{
    Elf64_Shdr section;
    if (!find_section(elf->image, "", table, &section))
        return false;
    while (*cursor < section.sh_size / sizeof(Elf64_Sym)) {
        Elf64_Sym symbol;
        memcpy(&symbol, elf->image->data + section.sh_offset + *cursor * sizeof symbol,
               sizeof symbol);
        ++*cursor;
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF) {
            function->name = string_at(elf->image, section.sh_link, symbol.st_name);
            function->other = symbol.st_other;
            return true;
        }
    }
    return false;
}
