/* Minimising a smooth function of a few variables, given its gradient. */
#ifndef HST_NUMERIC_DESCEND_H
#define HST_NUMERIC_DESCEND_H

enum { HST_DESCENT_VARIABLES = 20 };

typedef struct hst_descent {
    double (*function)(void *context, const double *x, double *gradient);
    void *context;
    int variables;    /* up to HST_DESCENT_VARIABLES, each on a scale of about 1 */
    double tolerance; /* of the gradient's length */
} hst_descent;

/* Moves `x` downhill to a local minimum, or as far as rounding allows, and gives the value there.
 */
double hst_descend(const hst_descent *descent, double *x);

#endif
