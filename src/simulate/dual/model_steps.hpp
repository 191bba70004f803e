/* A model's steps on dual numbers, for the CPU's driver. The build uses DUAL_STEPS after each
 * model.
 */
#ifndef HST_SIMULATE_DUAL_MODEL_STEPS_HPP
#define HST_SIMULATE_DUAL_MODEL_STEPS_HPP

#define DIRECTIONS 1
#define INNER 0
#define TANGENTS 1
#define TABLE_TANGENTS 1

#include "simulate/dual/portable/tile.h"

#include "simulate/dual/step.hpp"

static inline step_input dual_input(const dual_tile *tile, int64_t step)
{
    step_input in = launch_input(tile->launch, tile->reals, tile->order, tile->compensated);
    uint32_t index = tile->count ? (uint32_t)(tile->first + step) : START_INDEX;
    in.index += tile->first + (int)step;
    in.normal = (const dual *)tile->normals + step * tile->normal_count;
    in.noise = (const dual *)tile->noise + step * tile->embedded;
    in.random = draws_at(tile->path, PURPOSE_SAMPLER, vsplat_word(index));
    return in;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name */
#define DUAL_STEPS(model)                                                                 \
    static_assert(sizeof(model##_state) <= DUAL_STATE_SIZE * sizeof(dual), "large");      \
    extern "C" void THIS_VARIANT(hst_dual_steps_##model)(const void *given);              \
    void THIS_VARIANT(hst_dual_steps_##model)(const void *given)                          \
    {                                                                                     \
        const dual_tile tile = *(const dual_tile *)given;                                 \
        auto *state = (model##_state *)tile.state;                                        \
        const auto *parameters = (const model##_parameters *)tile.parameters;             \
        if (tile.count == 0) {                                                            \
            step_input in = dual_input(&tile, 0);                                         \
            model##_start(state, parameters, &in, (dual *)tile.out);                      \
        }                                                                                 \
        for (int64_t step = 0; step < tile.count; step++) {                               \
            step_input in = dual_input(&tile, step);                                      \
            model##_step(state, parameters, &in, (dual *)tile.out + step * tile.outputs); \
        }                                                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
