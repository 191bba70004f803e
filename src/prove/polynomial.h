/* Small polynomials over a query's integer variables, which are numbered from 1. */
#ifndef HST_PROVE_POLYNOMIAL_H
#define HST_PROVE_POLYNOMIAL_H

#include "prove/term.h"

enum { HST_MAX_DEGREE = 5 };

/* The variables of a product, in falling order, and then zeros. */
typedef struct hst_monomial {
    int variables[HST_MAX_DEGREE];
} hst_monomial;

typedef struct hst_summand {
    hst_wide coefficient; /* never 0 */
    hst_monomial monomial;
} hst_summand;

/* The summands are sorted, so equal polynomials look alike. Zero has none. */
typedef struct hst_polynomial {
    const hst_summand *summands;
    int count;
} hst_polynomial;

int hst_monomial_degree(const hst_monomial *monomial);
int hst_monomial_compare(const hst_monomial *a, const hst_monomial *b);

hst_polynomial hst_polynomial_single(hst_region *region, hst_wide coefficient,
                                     hst_monomial monomial);
hst_polynomial hst_polynomial_constant(hst_region *region, hst_wide value);

/* a + scale b, and a b. False if a coefficient would pass 2^100 or a degree HST_MAX_DEGREE. */
bool hst_polynomial_add(hst_region *region, hst_polynomial a, hst_wide scale, hst_polynomial b,
                        hst_polynomial *sum);
bool hst_polynomial_multiply(hst_region *region, hst_polynomial a, hst_polynomial b,
                             hst_polynomial *product);

bool hst_polynomial_is_constant(hst_polynomial a);
bool hst_polynomial_equal(hst_polynomial a, hst_polynomial b);

#endif
