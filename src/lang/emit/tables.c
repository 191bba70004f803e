#include "lang/emit/tables.h"

#include "base/size.h"

enum { TABLE_ALIGNMENT = 8 };

static int64_t padded_bytes(const hst_ir_variable *table)
{
    return hst_round_up(hst_type_bytes(table->type), TABLE_ALIGNMENT);
}

int64_t hst_table_offset(const hst_ir_program *program, int id)
{
    int64_t offset = 0;
    for (int i = 0; i < id; i++)
        offset += padded_bytes(program->tables[i]);
    return offset;
}

static void write_object(const hst_ir_type *type, const hst_ir_value *values, char *place)
{
    if (type->kind == HST_IR_SCALAR)
        hst_ir_value_write(type->dtype, place, 0, *values);
    for (int64_t i = 0; type->kind == HST_IR_ARRAY && i < type->extent->value.i; i++)
        write_object(type->element, values + i * type->element->slots,
                     place + i * hst_type_bytes(type->element));
    int64_t offset = 0;
    for (int i = 0; type->kind == HST_IR_STRUCT && i < type->field_count; i++) {
        const hst_ir_field *field = &type->fields[i];
        offset = hst_round_up(offset, hst_type_alignment(field->type));
        write_object(field->type, values + field->slot, place + offset);
        offset += hst_type_bytes(field->type);
    }
}

void hst_tables_write(const hst_ir_program *program, char *buffer)
{
    for (int i = 0; i < program->table_count; i++) {
        write_object(program->tables[i]->type, program->tables[i]->values, buffer);
        buffer += padded_bytes(program->tables[i]);
    }
}
