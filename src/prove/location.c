/* Symbolic loads and stores. */
#include "prove/machine.h"

enum { MAX_STRUCT_SLOTS = 400, MAX_TABLE_CHOICES = 64 };

static hst_term *slot_index(hst_machine *machine, int64_t slot)
{
    return hst_term_number(machine->terms, HST_I64, slot);
}

static hst_term *advance(hst_machine *machine, hst_term *index, int64_t slots)
{
    return hst_term_binary(machine->terms, HST_TERM_ADD, index, slot_index(machine, slots));
}

static hst_dtype slot_dtype(const hst_ir_type *type, int64_t slot)
{
    if (type->kind == HST_IR_ARRAY)
        return slot_dtype(type->element, slot % type->element->slots);
    if (type->kind != HST_IR_STRUCT)
        return type->dtype;
    const hst_ir_field *field = &type->fields[type->field_count - 1];
    while (field->slot > slot)
        field--;
    return slot_dtype(field->type, slot - field->slot);
}

/* A helper's own array parameters are never roots. */
bool hst_location_is_argument(const hst_location *location)
{
    return location->root->storage == HST_IR_PARAMETER &&
           location->root->type->kind == HST_IR_ARRAY;
}

hst_location hst_location_of(hst_machine *machine, const hst_ir_variable *variable)
{
    hst_location location = {variable, machine->frame.first_cell + (size_t)variable->id,
                             variable->type, NULL};
    if (hst_location_is_argument(&location))
        return machine->frame.arrays ? machine->frame.arrays[variable->id] : location;
    if (variable->type->kind != HST_IR_SCALAR)
        location.index = slot_index(machine, 0);
    return location;
}

hst_location hst_location_find(hst_machine *machine, const hst_ir_expr *place)
{
    hst_terms *terms = machine->terms;
    if (place->op == HST_IR_VARIABLE)
        return hst_location_of(machine, place->variable);
    hst_location location = hst_location_find(machine, place->operands[0]);
    if (place->op == HST_IR_MEMBER) {
        location.type = place->field->type;
        location.index = advance(machine, location.index, place->field->slot);
        return location;
    }
    hst_term *index = hst_machine_evaluate(machine, place->operands[1]);
    if (index->dtype == HST_BOOL)
        index = hst_term_convert(terms, HST_I32, index);
    /* The extent's own checks were made where the array was passed. */
    machine->checks_off++;
    hst_term *extent = hst_machine_evaluate(machine, place->operands[0]->type->extent);
    machine->checks_off--;
    if (extent->dtype == HST_BOOL)
        extent = hst_term_convert(terms, HST_I32, extent);
    HST_PUSH(terms->region, machine->compared, extent);
    hst_term *from = hst_term_at_most(terms, hst_term_number(terms, index->dtype, 0), index);
    hst_term *below = hst_term_less(terms, index, extent);
    hst_machine_check(machine, place->check, hst_term_and(terms, from, below));

    location.type = location.type->element;
    if (hst_location_is_argument(&location)) {
        location.index = hst_index_extend(terms, location.index, index);
        return location;
    }
    hst_term *wide = hst_term_convert(terms, HST_I64, index);
    hst_term *offset =
        hst_term_binary(terms, HST_TERM_MULTIPLY, wide, slot_index(machine, location.type->slots));
    location.index = hst_term_binary(terms, HST_TERM_ADD, location.index, offset);
    return location;
}

static void record_access(hst_machine *machine, const hst_location *location, hst_ir_access kind,
                          hst_ir_position position)
{
    hst_trace *trace = machine->trace;
    if (!hst_location_is_argument(location) || location->root->is_const ||
        hst_term_is(machine->state.path, false))
        return;
    if (kind == HST_IR_READS)
        trace->nests[machine->nest].reads_outputs = true;
    hst_trace_access access = {location->root, kind, position, hst_machine_point(machine),
                               location->index};
    HST_PUSH(machine->terms->region, trace->accesses, access);
}

/* A choice among a few of a table's values, or any value in the range of many. */
static hst_term *read_table(hst_machine *machine, const hst_ir_variable *table, hst_term *index,
                            hst_dtype dtype)
{
    hst_terms *terms = machine->terms;
    int64_t first = (int64_t)hst_wide_max(index->least, 0);
    int64_t last = (int64_t)hst_wide_min(index->greatest, table->type->slots - 1);
    bool is_few = first > last - MAX_TABLE_CHOICES;
    if (!is_few && hst_ir_is_float(dtype))
        return hst_term_variable(terms, dtype);
    machine->steps += last > first ? (last - first) / 16 : 0;
    hst_term *choice = NULL;
    hst_wide least = UINT64_MAX;
    hst_wide greatest = INT64_MIN;
    for (int64_t slot = last; slot >= first; slot--) {
        if (slot_dtype(table->type, slot) != dtype)
            continue;
        least = hst_wide_min(least, hst_wide_of(dtype, table->values[slot]));
        greatest = hst_wide_max(greatest, hst_wide_of(dtype, table->values[slot]));
        if (!is_few)
            continue;
        hst_term *value = hst_term_constant(terms, dtype, table->values[slot]);
        hst_term *is_here = hst_term_equal(terms, index, slot_index(machine, slot));
        choice = choice ? hst_term_select(terms, is_here, value, choice) : value;
    }
    if (least > greatest)
        return hst_term_variable(terms, dtype);
    return choice ? choice : hst_term_ranged(terms, dtype, least, greatest);
}

/* Lowering may move a declaration past a jump, so a cell can be empty. */
static hst_cell *cell_of(hst_machine *machine, const hst_location *location)
{
    hst_terms *terms = machine->terms;
    hst_cell *cell = &machine->state.cells[location->cell];
    if (!cell->value && location->index) {
        cell->value = hst_memory_unknown(terms, -1);
        cell->is_set = hst_memory_filled(terms, false);
    } else if (!cell->value) {
        cell->value = hst_term_variable(terms, location->type->dtype);
        cell->is_set = hst_term_truth(terms, false);
    }
    return cell;
}

static hst_term *load_scalar(hst_machine *machine, const hst_location *location, int64_t slot,
                             const hst_ir_check *unset)
{
    hst_terms *terms = machine->terms;
    hst_dtype dtype = slot_dtype(location->type, slot);
    hst_term *index = slot ? advance(machine, location->index, slot) : location->index;
    if (index && location->root->storage == HST_IR_TABLE)
        return read_table(machine, location->root, index, dtype);
    const hst_cell *cell = cell_of(machine, location);
    if (unset)
        hst_machine_check(machine, unset,
                          index ? hst_memory_read(terms, cell->is_set, index, HST_BOOL)
                                : cell->is_set);
    if (hst_location_is_argument(location) && !location->root->is_const && !machine->is_race_free)
        return hst_term_variable(terms, dtype);
    return index ? hst_memory_read(terms, cell->value, index, dtype) : cell->value;
}

hst_term *hst_location_load(hst_machine *machine, const hst_ir_expr *load)
{
    hst_terms *terms = machine->terms;
    hst_location location = hst_location_find(machine, load->operands[0]);
    record_access(machine, &location, HST_IR_READS, load->position);
    if (location.type->kind == HST_IR_SCALAR)
        return load_scalar(machine, &location, 0, load->check);
    if (location.type->slots > MAX_STRUCT_SLOTS)
        hst_region_too_large(terms->region);
    hst_term *memory = hst_memory_filled(terms, false);
    for (int64_t slot = 0; slot < location.type->slots; slot++) {
        hst_term *value = load_scalar(machine, &location, slot, load->check);
        memory = hst_memory_store(terms, memory, slot_index(machine, slot), value);
    }
    return memory;
}

static void store_scalar(hst_machine *machine, hst_cell *cell, hst_term *index, hst_term *value)
{
    hst_terms *terms = machine->terms;
    hst_term *yes = hst_term_truth(terms, true);
    cell->value = index ? hst_memory_store(terms, cell->value, index, value) : value;
    cell->is_set = index ? hst_memory_store(terms, cell->is_set, index, yes) : yes;
}

void hst_location_store(hst_machine *machine, const hst_ir_expr *target, hst_term *value)
{
    hst_location location = hst_location_find(machine, target);
    record_access(machine, &location, HST_IR_WRITES, target->position);
    hst_cell *cell = cell_of(machine, &location);
    if (location.type->kind == HST_IR_SCALAR) {
        store_scalar(machine, cell, location.index, value);
        return;
    }
    for (int64_t slot = 0; slot < location.type->slots; slot++) {
        hst_term *part = hst_memory_read(machine->terms, value, slot_index(machine, slot),
                                         slot_dtype(location.type, slot));
        store_scalar(machine, cell, advance(machine, location.index, slot), part);
    }
}

/* Other iterations may add to the element too, so it becomes unknown. */
void hst_location_add(hst_machine *machine, const hst_ir_expr *target)
{
    hst_location location = hst_location_find(machine, target);
    record_access(machine, &location, HST_IR_ADDS, target->position);
    hst_cell *cell = cell_of(machine, &location);
    hst_term *sum = hst_term_variable(machine->terms, location.type->dtype);
    cell->value = hst_memory_store(machine->terms, cell->value, location.index, sum);
}
