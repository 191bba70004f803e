/* One model's part in scanning a path on the CPU, where each lane has a run (portable/scan.h). The
 * build includes it before model_steps.h, for a model whose step does not read the time. */

INLINE scan_visit OF_MODEL(_visit)(const step_tile *tile, int group, int64_t step, int action,
                                   int level)
{
    tile_scan *scan = tile->scan;
    const step_group *own = &tile->groups[group];
    step_input in = tile_input(tile, own, step);
    scan_visit visit = {.action = action,
                        .level = level,
                        .next = level ? scan->firsts[level] : 0,
                        .values = scan->values[group],
                        .slopes = scan->slopes[group]};
    OF_MODEL(_scan)((void *)own->state, (const void *)own->parameters, &in, &visit);
    return visit;
}

static void OF_MODEL(_read_level)(const step_tile *tile, int level)
{
    for (int group = 0; group < tile->group_count; group++) {
        scan_visit read = OF_MODEL(_visit)(tile, group, 0, SCAN_READ, level);
        tile->scan->firsts[level + 1] = read.next;
        tile->scan->keeps |= read.keeps;
    }
}

static void OF_MODEL(_take_pass)(const step_tile *tile)
{
    int pass = tile->scan->pass;
    int levels = tile->shape.affine.levels;
    for (int level = 0; level < levels; level++) {
        for (int group = 0; pass != SCAN_START && group < tile->group_count; group++)
            OF_MODEL(_visit)(tile, group, 0, level < pass ? SCAN_WRITE : SCAN_RESET, level);
        if (pass == SCAN_START)
            OF_MODEL(_read_level)(tile, level);
    }
    if (pass == SCAN_START || pass == levels)
        return;
    for (int64_t step = 0; step < HST_TILE_STEPS; step++) {
        for (int group = 0; group < tile->group_count; group++) {
            const step_group *own = &tile->groups[group];
            step_input in = tile_input(tile, own, step);
            lanes unused[HST_MAX_OUTPUTS];
            OF_MODEL(_step)((void *)own->state, (const void *)own->parameters, &in, unused);
            OF_MODEL(_visit)(tile, group, step, SCAN_COMPOSE, pass);
        }
    }
    OF_MODEL(_read_level)(tile, pass);
}

#define MODEL_IS_SCANNED
