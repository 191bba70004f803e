/* What a model's steps are compiled behind on dual numbers: stepped/portable/step.h, with `lanes` a
 * dual number. Each entry of the model's table is followed by its first TABLE_TANGENTS tangents,
 * and its others are 0. */
#ifndef HST_SIMULATE_DUAL_STEP_HPP
#define HST_SIMULATE_DUAL_STEP_HPP

#include "numeric/dual/functions.hpp"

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
        dual result = found[0];
        UNROLL
        for (int i = 0; i < TABLE_TANGENTS; i++)
            result.set(i, true, vsplat(found[1 + i]));
        return result;
    }
};

#include "simulate/stepped/portable/step.h"

#endif
