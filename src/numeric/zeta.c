/* The first terms are summed, and the rest, from x = a + TERMS, by Euler and Maclaurin's formula:
 * x^(1 - s) / (s - 1) + x^-s / 2 + sum over i >= 1 of B[2i] / (2i)! s (s + 1) ... (s + 2i - 2)
 * x^(1 - s - 2i). */
#include "numeric/zeta.h"

#include <math.h>

enum { TERMS = 10, CORRECTIONS = 8 };

double hst_hurwitz_zeta(double s, double a)
{
    static const double bernoulli[CORRECTIONS] = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                                  5.0 / 66, -691.0 / 2730, 7.0 / 6,  -3617.0 / 510};
    double x = a + TERMS;
    double sum = x / (s - 1) + 0.5;
    double factor = s / (2 * x);
    for (int i = 1; i <= CORRECTIONS; i++) {
        sum += bernoulli[i - 1] * factor;
        factor *= (s + 2 * i - 1) * (s + 2 * i) / ((2 * i + 1) * (2 * i + 2) * x * x);
    }
    sum *= pow(x, -s);
    for (int k = TERMS - 1; k >= 0; k--)
        sum += pow(a + k, -s);
    return sum;
}
