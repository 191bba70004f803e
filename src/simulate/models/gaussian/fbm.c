/* Fractional Brownian motion (Mandelbrot and Van Ness, 1968), 0 < H < 1. */
#include "simulate/fgn/fgn.h"
#include "simulate/model.h"

static hst_status plan(hst_device *device, const hst_grid *grid, const double *values,
                       hst_driver **driver, hst_error *error)
{
    hst_fgn noise = {.grid = *grid, .hurst = values[0], .sigma = values[1], .summed = true};
    return hst_fgn_plan(device, &noise, driver, error);
}

const hst_model hst_model_fbm = {
    .info.name = "fbm",
    .info.family = "gaussian",
    .info.summary = "fractional Brownian motion",
    .info.formula = "Cov(X(s), X(t)) = sigma^2 (s^2H + t^2H - |t-s|^2H) / 2",
    .info.scheme = "the running sum of fgn",
    .info.exact = true,
    .info.component_count = 1,
    .info.components = (const char *const[]){"x"},
    .info.parameter_count = 2,
    .info.parameters =
        (const hst_parameter_info *const[]){&hst_parameter_hurst, &hst_parameter_sigma},
    .plan = plan,
};
