/* A curve that is added to a short rate. Its table has the curve, then its integral from 0, at each
 * time of the grid. */
#ifndef HST_SIMULATE_MODELS_PORTABLE_RATE_CURVE_H
#define HST_SIMULATE_MODELS_PORTABLE_RATE_CURVE_H

#if DESCRIBING

/* Gives `needs` that table, followed by `extra` zeros. */
static inline hst_status rate_curve_tabulate(const hst_setup *setup, const char *name,
                                             int64_t extra, hst_model_needs *needs,
                                             hst_error *error)
{
    hst_curve curve = hst_setup_curve(setup, name);
    HST_TRY(hst_needs_add_table(needs, 2 * (setup->grid.steps + 1) + extra, error));
    needs->is_linear = true;
    double integral = 0;
    for (int64_t i = 0; i <= setup->grid.steps; i++) {
        double time = (double)i * setup->dt;
        needs->table[2 * i] = hst_curve_at(curve, time);
        needs->table[2 * i + 1] = integral;
        integral += hst_curve_integral(curve, time, (double)(i + 1) * setup->dt, 0);
    }
    return HST_OK;
}

#else

/* Both are at the end of this step. */
INLINE lanes rate_curve_level(const step_input *in)
{
    return table_at(in, 2 * ((int64_t)in->index + 1));
}

INLINE lanes rate_curve_integral(const step_input *in)
{
    return table_at(in, 2 * ((int64_t)in->index + 1) + 1);
}

#endif
#endif
