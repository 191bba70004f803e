/* One model's hst_model_steps. The build includes it after each model, with MODEL defined. */

_Static_assert(sizeof(OF_MODEL(_state)) <= HST_STATE_VECTORS * sizeof(lanes), "a large state");

#define MODEL_STEPS_NAME JOIN_EXPANDED(JOIN_EXPANDED(hst_steps, MODEL), VARIANT)
hst_model_steps MODEL_STEPS_NAME;

void MODEL_STEPS_NAME(const void *given)
{
    const step_tile *tile = given;
#ifdef MODEL_IS_SCANNED
    if (tile->scan) {
        OF_MODEL(_take_pass)(tile);
        return;
    }
#endif
    const step_group *end = tile->groups + tile->group_count;
    for (const step_group *group = tile->groups; tile->count == 0 && group < end; group++) {
        step_input in = tile_input(tile, group, 0);
        OF_MODEL(_start)((void *)group->state, (const void *)group->parameters, &in, group->out);
    }
    for (int64_t step = 0; step < tile->count; step++) {
        for (const step_group *group = tile->groups; group < end; group++) {
            step_input in = tile_input(tile, group, step);
            lanes *out = group->out + step * tile->shape.outputs;
            OF_MODEL(_step)((void *)group->state, (const void *)group->parameters, &in, out);
        }
    }
}

#undef MODEL
#undef MODEL_IS_SCANNED
