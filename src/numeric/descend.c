/* BFGS on the inverse Hessian, with steps halved until they meet Armijo's condition. */
#include "numeric/descend.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { MAX_INTEGER = HST_DESCENT_VARIABLES, MAX_STEPS = 2000, MAX_HALVINGS = 30 };
#define LONGEST_STEP 0.5
#define ENOUGH_FALL 1e-4

typedef struct position {
    double x[MAX_INTEGER];
    double gradient[MAX_INTEGER];
    double value;
} position;

static double dot(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static bool step_along(const hst_descent *descent, const position *from, const double *direction,
                       position *to)
{
    int count = descent->variables;
    double slope = dot(direction, from->gradient, count);
    double step = fmin(1, LONGEST_STEP / sqrt(dot(direction, direction, count)));
    for (int halvings = 0; slope < 0 && halvings < MAX_HALVINGS; halvings++) {
        for (int i = 0; i < count; i++)
            to->x[i] = from->x[i] + step * direction[i];
        to->value = descent->function(descent->context, to->x, to->gradient);
        if (to->value < from->value + ENOUGH_FALL * step * slope)
            return true;
        step /= 2;
    }
    return false;
}

static void learn(double inverse[MAX_INTEGER][MAX_INTEGER], const position *from,
                  const position *to, int count)
{
    double move[MAX_INTEGER] = {0};
    double change[MAX_INTEGER] = {0};
    double mapped[MAX_INTEGER] = {0};
    for (int i = 0; i < count; i++) {
        move[i] = to->x[i] - from->x[i];
        change[i] = to->gradient[i] - from->gradient[i];
    }
    double bend = dot(move, change, count);
    if (!(bend > 0)) {
        /* Where the function is not convex, longer steps get out sooner. */
        for (int i = 0; i < count; i++)
            for (int j = 0; j < count; j++)
                inverse[i][j] *= 2;
        return;
    }
    for (int i = 0; i < count; i++)
        mapped[i] = dot(inverse[i], change, count);
    double factor = 1 + dot(change, mapped, count) / bend;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++)
            inverse[i][j] +=
                (factor * move[i] * move[j] - mapped[i] * move[j] - move[i] * mapped[j]) / bend;
}

double hst_descend(const hst_descent *descent, double *x)
{
    int count = descent->variables;
    double inverse[MAX_INTEGER][MAX_INTEGER] = {0};
    position here = {0};
    position next = {0};
    for (int i = 0; i < count; i++) {
        inverse[i][i] = 1;
        here.x[i] = x[i];
    }
    here.value = descent->function(descent->context, here.x, here.gradient);
    for (int steps = 0; steps < MAX_STEPS; steps++) {
        double direction[MAX_INTEGER] = {0};
        for (int i = 0; i < count; i++)
            direction[i] = -dot(inverse[i], here.gradient, count);
        if (sqrt(dot(here.gradient, here.gradient, count)) <= descent->tolerance ||
            !step_along(descent, &here, direction, &next))
            break;
        learn(inverse, &here, &next, count);
        here = next;
    }
    memcpy(x, here.x, (size_t)count * sizeof *x);
    return here.value;
}
