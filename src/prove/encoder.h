/* The state of an encoding in integers and reals, which integers.c, products.c and reals.c share.
 */
#ifndef HST_PROVE_ENCODER_H
#define HST_PROVE_ENCODER_H

#include "prove/polynomial.h"

/* What a term became. */
typedef struct hst_encoded {
    hst_polynomial polynomial; /* an integer */
    const char *text;          /* a bool; a float's value, which means nothing if it is NaN */
    const char *is_nan;
} hst_encoded;

/* A factor, and all that it is multiplied by. */
typedef struct hst_factor {
    hst_polynomial factor;
    HST_LIST(hst_polynomial) cofactors;
} hst_factor;

typedef struct hst_division {
    hst_polynomial dividend;
    hst_polynomial divisor;
    bool rounds_down;
    hst_polynomial quotient;
    hst_polynomial remainder;
} hst_division;

/* A float that is an exact result, rounded, wherever `premise` holds. */
typedef struct hst_rounding {
    const hst_term *term;
    const char *premise;
    const char *exact;
} hst_rounding;

typedef struct hst_encoder {
    hst_region *region;
    hst_terms *terms;
    bool is_nonlinear;
    int farthest; /* the greatest k in the lemmas on products */
    bool has_products;
    bool is_approximate;
    int names;
    hst_script declarations;
    hst_script assertions;

    HST_LIST(hst_monomial) products;
    HST_LIST(hst_factor) factors;
    HST_LIST(hst_division) divisions;

    bool has_limits;
    HST_LIST(hst_rounding) roundings;
    hst_term_list breakpoints; /* finite constants, and what a conversion is compared with */
} hst_encoder;

#define HST_TEXT(encoder, ...) hst_region_print((encoder)->region, __VA_ARGS__)
#define HST_ASSERT_TEXT(encoder, format, ...) \
    hst_script_add((encoder)->region, &(encoder)->assertions, "(assert " format ")\n", __VA_ARGS__)

/* integers.c */
const hst_encoded *hst_encode(hst_encoder *encoder, hst_term *term);
const char *hst_encoder_declare(hst_encoder *encoder, const char *sort);
hst_polynomial hst_encoder_integer(hst_encoder *encoder);

/* products.c */
const char *hst_encoder_number(hst_encoder *encoder, hst_wide value);
const char *hst_encoder_spell(hst_encoder *encoder, hst_polynomial a);
void hst_encoder_note_product(hst_encoder *encoder, hst_polynomial factor, hst_polynomial cofactor);
void hst_encoder_add_product_lemmas(hst_encoder *encoder);

/* reals.c. It takes the floats, and the terms whose operands are floats. */
hst_encoded hst_encode_real(hst_encoder *encoder, hst_term *term);
void hst_encoder_add_rounding_lemmas(hst_encoder *encoder);

#endif
