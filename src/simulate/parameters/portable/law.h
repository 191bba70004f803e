/* The laws that a parameter may be drawn from, and the numbers that each has. */
#ifndef HST_SIMULATE_PARAMETERS_PORTABLE_LAW_H
#define HST_SIMULATE_PARAMETERS_PORTABLE_LAW_H

#define LAW_UNIFORM 0     /* low, high */
#define LAW_LOG_UNIFORM 1 /* low, high, log2(high / low) */
#define LAW_CHOICE 2      /* the values, which are equally likely */

#endif
