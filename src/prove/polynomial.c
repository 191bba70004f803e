#include "prove/polynomial.h"

static const hst_wide most_coefficient = (hst_wide)1 << 100;

int hst_monomial_degree(const hst_monomial *monomial)
{
    int degree = 0;
    while (degree < HST_MAX_DEGREE && monomial->variables[degree])
        degree++;
    return degree;
}

int hst_monomial_compare(const hst_monomial *a, const hst_monomial *b)
{
    for (int i = 0; i < HST_MAX_DEGREE; i++)
        if (a->variables[i] != b->variables[i])
            return a->variables[i] < b->variables[i] ? -1 : 1;
    return 0;
}

hst_polynomial hst_polynomial_single(hst_region *region, hst_wide coefficient,
                                     hst_monomial monomial)
{
    hst_summand *summand = hst_region_allocate(region, 1, sizeof *summand);
    *summand = (hst_summand){coefficient, monomial};
    return (hst_polynomial){summand, coefficient != 0};
}

hst_polynomial hst_polynomial_constant(hst_region *region, hst_wide value)
{
    return hst_polynomial_single(region, value, (hst_monomial){{0}});
}

static hst_wide size_of(hst_wide value)
{
    return value < 0 ? -value : value;
}

bool hst_polynomial_add(hst_region *region, hst_polynomial a, hst_wide scale, hst_polynomial b,
                        hst_polynomial *sum)
{
    hst_summand *summands =
        hst_region_allocate(region, (size_t)a.count + b.count, sizeof *summands);
    int count = 0;
    for (int i = 0, j = 0; i < a.count || j < b.count;) {
        int order = i == a.count ? 1
                    : j == b.count
                        ? -1
                        : hst_monomial_compare(&a.summands[i].monomial, &b.summands[j].monomial);
        hst_summand next = {0};
        if (order <= 0)
            next = a.summands[i++];
        if (order >= 0) {
            const hst_summand *other = &b.summands[j++];
            if (size_of(scale) > most_coefficient / size_of(other->coefficient))
                return false;
            next = (hst_summand){next.coefficient + scale * other->coefficient, other->monomial};
        }
        if (size_of(next.coefficient) > most_coefficient)
            return false;
        if (next.coefficient)
            summands[count++] = next;
    }
    *sum = (hst_polynomial){summands, count};
    return true;
}

static bool multiply_monomials(const hst_monomial *a, const hst_monomial *b, hst_monomial *product)
{
    int first = hst_monomial_degree(a);
    int second = hst_monomial_degree(b);
    if (first + second > HST_MAX_DEGREE)
        return false;
    *product = (hst_monomial){{0}};
    for (int i = 0, j = 0; i + j < first + second;) {
        int *next = &product->variables[i + j];
        bool takes_first = j == second || (i < first && a->variables[i] > b->variables[j]);
        *next = takes_first ? a->variables[i++] : b->variables[j++];
    }
    return true;
}

bool hst_polynomial_multiply(hst_region *region, hst_polynomial a, hst_polynomial b,
                             hst_polynomial *product)
{
    hst_polynomial sum = {0};
    for (int i = 0; i < a.count; i++) {
        for (int j = 0; j < b.count; j++) {
            hst_summand next = {.coefficient = b.summands[j].coefficient};
            if (!multiply_monomials(&a.summands[i].monomial, &b.summands[j].monomial,
                                    &next.monomial) ||
                !hst_polynomial_add(region, sum, a.summands[i].coefficient,
                                    (hst_polynomial){&next, 1}, &sum))
                return false;
        }
    }
    *product = sum;
    return true;
}

bool hst_polynomial_is_constant(hst_polynomial a)
{
    return a.count == 0 || (a.count == 1 && a.summands[0].monomial.variables[0] == 0);
}

bool hst_polynomial_equal(hst_polynomial a, hst_polynomial b)
{
    for (int i = 0; i < a.count && a.count == b.count; i++)
        if (a.summands[i].coefficient != b.summands[i].coefficient ||
            hst_monomial_compare(&a.summands[i].monomial, &b.summands[i].monomial) != 0)
            return false;
    return a.count == b.count;
}
