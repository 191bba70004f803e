/* What a model's steps are compiled behind on dual numbers: stepped/portable/step.h, with `lanes` a
 * dual number. Each entry of the model's table is followed by its first TABLE_TANGENTS tangents,
 * and its others are 0. */
#ifndef HST_SIMULATE_DUAL_STEP_HPP
#define HST_SIMULATE_DUAL_STEP_HPP

#include "numeric/dual/functions.hpp"

/* A thread has a tangent for each of a pass's DIRECTIONS, or else for just that of its block's row.
 */
#if DIRECTIONS > TANGENTS
#define DIRECTION_OF(tangent) ((int)blockIdx.y)
#else
#define DIRECTION_OF(tangent) (tangent)
#endif

/* Sets the tangents whose directions have their bits in `moving`, to what `slope` gives for each.
 */
template <class Slope> INLINE dual with_tangents(dual number, uint32_t moving, Slope slope)
{
    UNROLL
    for (int i = 0; i < TANGENTS; i++) {
        bool moves = moving >> DIRECTION_OF(i) & 1;
        number.set(i, DIRECTIONS > TANGENTS ? moving != 0 : moves,
                   vsplat(moves ? slope(DIRECTION_OF(i)) : 0));
    }
    return number;
}

class table_pointer
{
    const real *entry;

  public:
    table_pointer() = default;

    METHOD table_pointer(const real *first) : entry(first)
    {
    }

    METHOD table_pointer operator+(int64_t count) const
    {
        return entry + count * (1 + TABLE_TANGENTS);
    }

    METHOD table_pointer &operator+=(int64_t count)
    {
        return *this = *this + count;
    }

    METHOD dual operator[](int64_t index) const
    {
        const real *found = (*this + index).entry;
        return with_tangents(found[0], (1U << TABLE_TANGENTS) - 1,
                             [=](int direction) { return found[1 + direction]; });
    }
};

#include "simulate/stepped/portable/step.h"

#endif
