/* Each stage gives what its sequential build gives, with its checks and without them. */
#include "device/device.h"
#include "stage/compare.h"
#include "support/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static hst_device *device;

static test_pair build(const char *folder, const char *name, hst_checks checks)
{
    char *source = test_read(folder, name);
    test_pair pair = test_pair_build(device, source, checks);
    free(source);
    return pair;
}

static void meaning_is_that_of_c(void **state)
{
    test_pair pair = build("tests/stage/programs", "meaning.c", *(hst_checks *)*state);
    test_compare(&pair, "integers", "n=1009 bias=-100 big=-9000000000 flip=true", 0);
    test_compare(&pair, "integers", "n=257 bias=3 big=1 flip=false", 0);
    test_compare(&pair, "exact_floats", "n=10007 big=100001", 0);
    test_compare(&pair, "library", "n=1009", 2e-6);
    test_compare(&pair, "kernel", "local=300", 0);
    test_compare(&pair, "adds", "n=20011", 0);
    test_pair_free(&pair);
}

static void statements_and_nests_run_at_any_size(void **state)
{
    test_pair pair = build("tests/stage/programs", "structure.c", *(hst_checks *)*state);
    static const int sizes[] = {1, 2, 3, 31, 127, 129, 257, 1023, 1025, 2049};
    enum { SIZES = sizeof sizes / sizeof *sizes };
    for (int i = 0; i < SIZES; i++) {
        char line[32];
        char plane[32];
        char box[64];
        snprintf(line, sizeof line, "n=%d", sizes[i]);
        snprintf(plane, sizeof plane, "h=%d w=%d", sizes[i], sizes[(i * 3 + 2) % SIZES]);
        snprintf(box, sizeof box, "d=%d h=%d w=%d step=%d", i + 1, sizes[SIZES - 1 - i], sizes[i],
                 1 + i % 3);
        test_compare(&pair, "helpers", plane, 0);
        test_compare(&pair, "control", line, 0);
        test_compare(&pair, "stencil", plane, 0);
        test_compare(&pair, "strided", box, 0);
        test_compare(&pair, "mixed", line, 0);
    }
    /* Rows of whole words, which a GPU's packed kernel takes. */
    static const char *const packed[] = {"h=4 w=8", "h=3 w=16", "h=37 w=1032", "h=1030 w=24"};
    for (size_t i = 0; i < sizeof packed / sizeof *packed; i++) {
        char box[64];
        snprintf(box, sizeof box, "d=%zu %s", i + 1, packed[i]);
        test_compare(&pair, "stencil", packed[i], 0);
        test_compare(&pair, "weighted", packed[i], 0);
        test_compare(&pair, "narrow", box, 0);
    }
    test_compare(&pair, "narrow", "d=2 h=19 w=131", 0);
    test_compare(&pair, "roots", "n=100003 first=-3 step=92230000000001", 0);
    if (hst_device_limits_of(device)->is_gpu)
        test_compare(&pair, "roots", "n=16777300 first=-3 step=1", 0);
    test_compare(&pair, "in_turn", "n=301", 0);
    /* Wider than a tile on the CPU, and taller and deeper than a GPU's grid. */
    test_compare(&pair, "stencil", "h=2 w=300007", 0);
    test_compare(&pair, "stencil", "h=1100009 w=1", 0);
    test_compare(&pair, "strided", "d=70001 h=1 w=1 step=1", 0);
    test_pair_free(&pair);
}

static void the_largest_locals_fit(void **state)
{
    (void)state;
    test_pair pair = build("tests/stage/programs", "locals.c", HST_CHECKS_ALL);
    test_compare(&pair, "in_a_loop", "n=301", 0);
    test_compare(&pair, "in_a_helper", "h=3 w=131", 0);
    test_pair_free(&pair);
}

static void the_specification_s_stages_run(void **state)
{
    (void)state;
    static const char folder[] = "../shared/stages/proved";
    static const char *const cases[][3] = {{"flat_sobel.c", "edge", "h=37 w=301"},
                                           {"histogram.c", "histogram", "n=10007"},
                                           {"lattice_push.c", "push", "h=37 w=131"},
                                           {"window.c", "filter", "n=1009 k=17"}};
    if (access(PROJECT_FOLDER "/../shared/stages/proved", R_OK) != 0)
        skip();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_pair pair = build(folder, cases[i][0], HST_CHECKS_UNPROVED);
        test_compare(&pair, cases[i][1], cases[i][2], 0);
        test_pair_free(&pair);
    }
}

int main(int argc, char **argv)
{
    static hst_checks all = HST_CHECKS_ALL;
    static hst_checks none = HST_CHECKS_NONE;
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(meaning_is_that_of_c, &all),
        cmocka_unit_test_prestate(meaning_is_that_of_c, &none),
        cmocka_unit_test_prestate(statements_and_nests_run_at_any_size, &all),
        cmocka_unit_test_prestate(statements_and_nests_run_at_any_size, &none),
        cmocka_unit_test(the_largest_locals_fit),
        cmocka_unit_test(the_specification_s_stages_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
