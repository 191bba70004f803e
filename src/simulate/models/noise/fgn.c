/* Fractional Gaussian noise: the increments of fbm (Mandelbrot and Van Ness, 1968), 0 < H < 1. */
#include "simulate/fgn/fgn.h"
#include "simulate/model.h"

static hst_status plan(hst_device *device, const hst_grid *grid, const double *values,
                       hst_driver **driver, hst_error *error)
{
    hst_fgn noise = {.grid = *grid, .hurst = values[0], .sigma = values[1]};
    return hst_fgn_plan(device, &noise, driver, error);
}

const hst_model hst_model_fgn = {
    .info.name = "fgn",
    .info.family = "noise",
    .info.summary = "fractional Gaussian noise",
    .info.formula = "Cov(X[j], X[j+k]) = sigma^2 dt^2H (|k+1|^2H - 2 |k|^2H + |k-1|^2H) / 2",
    .info.scheme = "circulant embedding (Davies-Harte)",
    .info.exact = true,
    .info.is_noise = true,
    .info.component_count = 1,
    .info.components = (const char *const[]){"x"},
    .info.parameter_count = 2,
    .info.parameters =
        (const hst_parameter_info *const[]){&hst_parameter_hurst, &hst_parameter_sigma},
    .plan = plan,
};
