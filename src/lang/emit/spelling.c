/* How names, types and constants are written. A struct or table is defined where it is first named.
 *
 * Every name of the user's gets a final underscore, which no keyword, built-in or macro of any
 * target has, and none of ours. So there is no list of reserved names to keep up. */
#include "lang/emit/writer.h"

#include "lang/emit/tables.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { VALUES_PER_LINE = 8 };

const char *hst_spell_name(hst_writer *writer, const char *name)
{
    /* The targets' own names begin with an underscore, and may end with one too. */
    bool needs_prefix = name[0] == '_' || strncmp(name, "user_", 5) == 0;
    return hst_spell(writer, "%s%s_", needs_prefix ? "user_" : "", name);
}

const char *hst_spell_dtype(hst_writer *writer, hst_dtype dtype)
{
    static const char *const names[] = {
        [HST_F64] = "double",   [HST_F32] = "float",    [HST_I8] = "int8_t",
        [HST_I16] = "int16_t",  [HST_I32] = "int32_t",  [HST_I64] = "int64_t",
        [HST_U8] = "uint8_t",   [HST_U16] = "uint16_t", [HST_U32] = "uint32_t",
        [HST_U64] = "uint64_t", [HST_BOOL] = "uint8_t",
    };
    if (dtype == HST_F64)
        hst_writer_need(writer, "double");
    return names[dtype];
}

const char *hst_spell_type(hst_writer *writer, const hst_ir_type *type)
{
    while (type->kind == HST_IR_ARRAY)
        type = type->element;
    if (type->kind != HST_IR_STRUCT)
        return type->kind == HST_IR_VOID ? "void" : hst_spell_dtype(writer, type->dtype);
    const char *name = hst_spell(writer, "struct %s", hst_spell_name(writer, type->name));
    if (hst_writer_once(writer, name)) {
        const char *text = hst_spell(writer, "%s {\n", name);
        for (int i = 0; i < type->field_count; i++) {
            const hst_ir_field *field = &type->fields[i];
            const char *member = hst_spell_name(writer, field->name);
            text = hst_spell(writer, "%s    %s;\n", text,
                             hst_spell_declaration(writer, field->type, member));
        }
        hst_writer_add(writer, &writer->support, hst_spell(writer, "%s};\n\n", text));
    }
    return name;
}

/* The fewest digits that give the value back. */
static const char *spell_float(hst_writer *writer, hst_dtype dtype, double value)
{
    const char *cast = dtype == HST_F32 ? "" : "(double)";
    hst_spell_dtype(writer, dtype);
    if (!isfinite(value))
        return hst_spell(writer, "(%s%s%s)", signbit(value) ? "-" : "", cast,
                         isnan(value) ? "NAN" : "INFINITY");
    char text[HST_IR_VALUE_TEXT_SIZE];
    for (int digits = 6; digits <= 17; digits++) {
        hst_format(text, sizeof text, "%.*g", digits, value);
        if ((dtype == HST_F32 ? strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    /* The locale chooses the decimal point, which may be several bytes long. */
    size_t integer_digits = strspn(text, "-0123456789");
    const char *rest = text + integer_digits + strcspn(text + integer_digits, "0123456789e");
    return hst_spell(writer, "%.*s.%s%s%s", (int)integer_digits, text,
                     rest[0] && rest[0] != 'e' ? "" : "0", rest, dtype == HST_F32 ? "f" : "");
}

const char *hst_spell_constant(hst_writer *writer, hst_dtype dtype, hst_ir_value value)
{
    const char *text = NULL;
    const char *suffix = hst_ir_bits(dtype) == 64 ? "L" : "";
    if (hst_ir_is_float(dtype))
        text = spell_float(writer, dtype, value.f);
    else if (dtype == HST_U32 || dtype == HST_U64)
        text = hst_spell(writer, "%" PRIu64 "U%s", value.u, suffix);
    else if (hst_ir_bits(dtype) >= 32 && value.i == hst_ir_least(dtype))
        text = hst_spell(writer, "%" PRId64 "%s - 1", value.i + 1, suffix);
    else
        text = hst_spell(writer, "%" PRId64 "%s", value.i, suffix);
    return text[0] == '-' ? hst_spell(writer, "(%s)", text) : text;
}

const char *hst_spell_declaration(hst_writer *writer, const hst_ir_type *type, const char *name)
{
    const char *element = hst_spell_type(writer, type);
    if (type->kind != HST_IR_ARRAY)
        return hst_spell(writer, "%s %s", element, name);
    int64_t count = 1;
    for (; type->kind == HST_IR_ARRAY; type = type->element)
        count *= type->extent->value.i;
    return hst_spell(writer, "%s %s[%" PRId64 "]", element, name, count);
}

const char *hst_spell_parameter(hst_writer *writer, const hst_ir_variable *parameter,
                                hst_address_space space, bool is_restricted)
{
    const char *name = hst_spell_name(writer, parameter->unique_name);
    if (parameter->type->kind != HST_IR_ARRAY)
        return hst_spell_declaration(writer, parameter->type, name);
    const char *where = "";
    if (writer->target == HST_DEVICE_OPENCL && space != HST_PRIVATE)
        where = space == HST_GLOBAL ? "__global " : "__constant ";
    const char *restricted = writer->target == HST_DEVICE_CUDA ? "__restrict__ " : "restrict ";
    return hst_spell(writer, "%s%s%s *%s%s", where, parameter->is_const ? "const " : "",
                     hst_spell_type(writer, parameter->type), is_restricted ? restricted : "",
                     name);
}

/* NVRTC's infinity and NaN are calls, which cannot initialise a table. */
static const char *spell_entry(hst_writer *writer, hst_dtype dtype, hst_ir_value value)
{
    if (writer->target != HST_DEVICE_CUDA || !hst_ir_is_float(dtype) || isfinite(value.f))
        return hst_spell_constant(writer, dtype, value);
    return hst_spell(writer, "__builtin_bit_cast(float, 0x%cF%c00000U)",
                     signbit(value.f) ? 'F' : '7', isnan(value.f) ? 'C' : '8');
}

/* Inner braces may be left out in C and in C++. */
static void add_values(hst_writer *writer, const hst_ir_type *type, const hst_ir_value *values,
                       int64_t *slot)
{
    if (type->kind == HST_IR_SCALAR) {
        hst_writer_add(writer, &writer->support, *slot % VALUES_PER_LINE ? " " : "\n    ");
        hst_writer_add(writer, &writer->support,
                       spell_entry(writer, type->dtype, values[(*slot)++]));
        hst_writer_add(writer, &writer->support, ",");
    }
    for (int64_t i = 0; type->kind == HST_IR_ARRAY && i < type->extent->value.i; i++)
        add_values(writer, type->element, values, slot);
    for (int i = 0; type->kind == HST_IR_STRUCT && i < type->field_count; i++)
        add_values(writer, type->fields[i].type, values, slot);
}

const char *hst_spell_table_buffer(const hst_writer *writer, bool is_parameter)
{
    if (!writer->table_buffer)
        return "";
    return is_parameter ? "__global const uint64_t *hst_tables" : "hst_tables";
}

static const char *spell_table_in_buffer(hst_writer *writer, const hst_ir_variable *table)
{
    const int64_t words = hst_table_offset(writer->table_buffer, table->id) / 8;
    return hst_spell(writer, "(%s(__global const %s *)(hst_tables + %" PRId64 "))",
                     table->type->kind == HST_IR_ARRAY ? "" : "*",
                     hst_spell_type(writer, table->type), words);
}

const char *hst_spell_variable(hst_writer *writer, const hst_ir_variable *variable)
{
    if (variable->storage == HST_IR_TABLE && writer->table_buffer)
        return spell_table_in_buffer(writer, variable);
    const char *name = hst_spell_name(writer, variable->unique_name);
    if (variable->storage == HST_IR_TABLE &&
        hst_writer_once(writer, hst_spell(writer, "table %d", variable->id))) {
        const char *declaration = hst_spell_declaration(writer, variable->type, name);
        int64_t slot = 0;
        hst_writer_add(writer, &writer->support,
                       hst_spell(writer, "HST_TABLE %s = {", declaration));
        add_values(writer, variable->type, variable->values, &slot);
        hst_writer_add(writer, &writer->support, "\n};\n\n");
    }
    return name;
}
