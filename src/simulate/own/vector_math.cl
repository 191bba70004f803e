/* C that precedes a user's emitted step on the CPU. It tells gcc of glibc's vector <math.h>, which
 * glibc's own headers do only under fast-math options. Each is good to 4 units of the last place,
 * and keeps C's rules for infinities and NaN. */
#include <math.h>

#if defined(__GLIBC__) && defined(__x86_64__) && !defined(__clang__)
#define VECTOR __attribute__((simd("notinbranch")))
#define UNARY(name)             \
    VECTOR double name(double); \
    VECTOR float name##f(float)
#define BINARY(name)                    \
    VECTOR double name(double, double); \
    VECTOR float name##f(float, float)

#if __GLIBC_PREREQ(2, 22)
UNARY(exp);
UNARY(log);
UNARY(sin);
UNARY(cos);
BINARY(pow);
#endif

#if __GLIBC_PREREQ(2, 35)
UNARY(exp2);
UNARY(expm1);
UNARY(log2);
UNARY(log10);
UNARY(log1p);
UNARY(cbrt);
UNARY(tan);
UNARY(asin);
UNARY(acos);
UNARY(atan);
UNARY(sinh);
UNARY(cosh);
UNARY(tanh);
UNARY(asinh);
UNARY(acosh);
UNARY(atanh);
UNARY(erf);
UNARY(erfc);
BINARY(hypot);
BINARY(atan2);
#endif
#endif
