/* The elements of a stage's arrays: dense or sparse storage, and finding races.
 *
 * Iterations run one after another, so it is enough to remember the first to read, to write and to
 * add to each element: if that is the present iteration, no other has. */
#include "lang/run/machine.h"

#include "lang/arithmetic.h"

#include <stdlib.h>

enum { ACCESS_COUNT = HST_IR_ADDS + 1 };

typedef struct hst_element_record {
    hst_place place;    /* its root is NULL in a free record */
    hst_ir_value value; /* of a sparse array */
    int nest;
    struct {
        uint64_t serial;
        const hst_ir_expr *expr;
    } first[ACCESS_COUNT];
} record;

static record *probe(record *records, size_t capacity, hst_place place)
{
    const uint64_t key = (uint64_t)place.offset * 128 + (uint64_t)place.root->id;
    size_t at = (size_t)((key * UINT64_C(0x9E3779B97F4A7C15)) >> 24);
    for (;; at++) {
        record *found = &records[at & (capacity - 1)];
        if (!found->place.root ||
            (found->place.root == place.root && found->place.offset == place.offset))
            return found;
    }
}

static bool grow(hst_interpreter *machine)
{
    const size_t capacity = machine->record_capacity ? 2 * machine->record_capacity : 64;
    record *records = calloc(capacity, sizeof *records);
    if (!records)
        return false;
    for (size_t i = 0; i < machine->record_capacity; i++) {
        if (machine->records[i].place.root)
            *probe(records, capacity, machine->records[i].place) = machine->records[i];
    }
    free(machine->records);
    machine->records = records;
    machine->record_capacity = capacity;
    return true;
}

/* NULL without memory. */
static record *find(hst_interpreter *machine, hst_place place)
{
    if (2 * machine->record_count >= machine->record_capacity && !grow(machine)) {
        machine->is_out_of_memory = true;
        return NULL;
    }
    record *found = probe(machine->records, machine->record_capacity, place);
    if (found->place.root)
        return found;
    const hst_ir_argument *argument = &machine->arguments[place.root->id];
    *found = (record){.place = place, .value = argument->scalar};
    for (size_t i = 0; !argument->data && i < argument->element_count; i++) {
        if (argument->elements[i].offset == place.offset)
            found->value = argument->elements[i].value;
    }
    machine->record_count++;
    return found;
}

static bool note_access(hst_interpreter *machine, record *element, const hst_ir_expr *expr,
                        hst_ir_access access)
{
    hst_ir_outcome *outcome = machine->outcome;
    if (element->nest != outcome->iteration.nest)
        *element = (record){element->place, element->value, .nest = outcome->iteration.nest};
    for (hst_ir_access other = HST_IR_READS; other <= HST_IR_ADDS; other++) {
        const uint64_t serial = element->first[other].serial;
        if (serial == 0 || serial == machine->serial ||
            (other == access && access != HST_IR_WRITES))
            continue;
        outcome->verdict = HST_IR_RACE;
        outcome->position = expr->position;
        outcome->access = access;
        outcome->other_access = other;
        outcome->other_position = element->first[other].expr->position;
        hst_interpreter_explain_race(machine, element->place, serial);
        return false;
    }
    if (element->first[access].serial == 0) {
        element->first[access].serial = machine->serial;
        element->first[access].expr = expr;
    }
    return true;
}

hst_ir_value hst_interpreter_add(hst_dtype dtype, hst_ir_value a, hst_ir_value b)
{
    hst_ir_value sum;
    hst_ir_apply_binary(HST_IR_ADD, dtype, a, b, &sum);
    return sum;
}

bool hst_interpreter_touch(hst_interpreter *machine, const hst_ir_expr *expr, hst_place place,
                           hst_ir_access access, hst_ir_value *value)
{
    void *data = machine->arguments[place.root->id].data;
    const hst_dtype dtype = expr->type->dtype;
    const bool can_race = machine->options.find_races && !place.root->is_const;
    record dense = {0};
    record *element = can_race || !data ? find(machine, place) : &dense;
    if (!element || (can_race && !note_access(machine, element, expr, access)))
        return false;
    if (data && access != HST_IR_WRITES)
        element->value = hst_ir_value_read(dtype, data, place.offset);
    if (access == HST_IR_READS) {
        *value = element->value;
        return true;
    }
    element->value =
        access == HST_IR_ADDS ? hst_interpreter_add(dtype, element->value, *value) : *value;
    if (data)
        hst_ir_value_write(dtype, data, place.offset, element->value);
    return true;
}
