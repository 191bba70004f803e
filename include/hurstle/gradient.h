/* Gradients of simulated paths in their parameters (docs/gradients.md). */
#ifndef HURSTLE_GRADIENT_H
#define HURSTLE_GRADIENT_H

#include <hurstle/simulate.h>

HST_BEGIN_DECLS

typedef struct hst_gradient_options {
    size_t size;                   /* sizeof(hst_gradient_options) */
    const char *const *parameters; /* names, each of a parameter that is `differentiable` */
    size_t parameter_count;
} hst_gradient_options;

typedef struct hst_gradient hst_gradient;

/* Plans the backward pass of a simulation. Blocking and thread-safe.
 *
 *   simulation  the plan of the paths, which must outlast this one
 *   options     the parameters to differentiate in; the plan keeps nothing that it points to
 *   gradient    receives the plan, for hst_gradient_free; NULL after a failure
 *
 * Returns HST_OK, or
 *   HST_INVALID      a parameter is unknown or not differentiable, and the message names it and
 *                    says why; or the plan has a mix, standardises, or has a range inside a list
 *   HST_UNSUPPORTED  the device is OpenCL, or it is the CPU and the build had no C++ compiler
 * or a failure of memory. */
HST_API hst_status hst_gradient_create(hst_simulation *simulation,
                                       const hst_gradient_options *options, hst_gradient **gradient,
                                       hst_error *error);

/* Gives the derivative of sum(cotangent * paths) in each parameter. It makes the paths again from
 * the seed and stores none. The same call gives the same bits. Several threads may run one plan at
 * once. The first run compiles what is not cached, as does the first with parameters in a new form.
 *
 *   gradient   the plan
 *   inputs     those that made the paths, as for hst_simulation_run_with
 *   cotangent  has the shape and type of that run's output, or f32 for 16 bits, with any strides,
 *              in host memory or on the plan's device. A value whose weight is 0 adds nothing, even
 *              if it has overflowed
 *   results    an array for each of the options' parameters, in their order, which is overwritten.
 *              It is f32 or f64, lies as the cotangent may, and has the parameter's shape:
 *                a number or an array  () or (1) for the sum over all paths, or (draws) for each
 * draw from that of the first path to that of the last; any
 *                                      elements past that are 0 a list                (numbers) a
 * curve (points, 2), for their times and values stream     as for hst_simulation_run_with
 *
 * Returns HST_OK, or
 *   HST_INVALID  an array does not fit, or a list or curve has no derivative at these values
 * or what hst_simulation_run_with may. */
HST_API hst_status hst_gradient_run(hst_gradient *gradient, const hst_simulation_inputs *inputs,
                                    const hst_array *cotangent, const hst_array *results,
                                    hst_stream *stream, hst_error *error);

/* Frees a plan. Work that is already queued still completes.
 *
 *   gradient  the plan, or NULL to do nothing */
HST_API void hst_gradient_free(hst_gradient *gradient);

/* Frees the plan in the variable `*gradient`, which HST_SCOPED does at the end of its scope. */
static inline void hst_gradient_cleanup(hst_gradient **gradient)
{
    hst_gradient_free(*gradient);
}

HST_END_DECLS

#endif
