/* The prover's C interface. The command's tests cover what it can prove. */
#include "base/file.h"
#include "base/process.h"
#include "lang/parse.h"
#include "prove/prove.h"
#include "support/check.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char source[] = "#include <hurstle/stage.h>\n"
                             "HST_STAGE void shift(int n, uint8_t by, const int x[n], int y[n])\n"
                             "{\n"
                             "    HST_REQUIRE(by < n);\n"
                             "    HST_PARALLEL for (int i = 0; i < n - by; i++)\n"
                             "        y[i + by] = 100 / x[i];\n"
                             "}\n";

static const hst_verify_options options = {
    .size = sizeof options, .source = source, .seconds = 900};
static char cache[HST_PATH_SIZE];

static void a_proof_lists_its_obligations(void **state)
{
    (void)state;
    HST_SCOPED(proof) proof = NULL;
    assert_ok(hst_verify("shift.c", &options, &proof, &test_error));
    assert_int_equal(hst_proof_verdict(proof), HST_VERDICT_REFUTED);
    size_t count = hst_proof_obligation_count(proof);
    for (size_t i = 0; i < count; i++) {
        const hst_obligation *item = hst_proof_obligation_at(proof, i);
        bool fails = strcmp(item->kind, "division") == 0;
        assert_string_equal(item->file, "shift.c");
        assert_int_equal(item->verdict, fails ? HST_VERDICT_REFUTED : HST_VERDICT_PROVED);
        assert_string_equal(item->inputs, fails ? "n=1 by=0 x[*]=0" : "");
    }
    assert_string_equal(hst_proof_obligation_at(proof, count - 1)->kind, "race");
    assert_null(hst_proof_obligation_at(proof, count));
    assert_string_equal(hst_proof_notes(proof), "");
}

static void cached_findings_are_the_same_and_cost_no_query(void **state)
{
    (void)state;
    hst_ir_program *program = NULL;
    assert_ok(hst_ir_parse(&(hst_ir_source){.text = source}, &program, &test_error));
    hst_findings findings[2];
    for (int i = 0; i < 2; i++)
        assert_ok(hst_prove(program, hst_ir_find_stage(program, "shift"),
                            &(hst_prove_options){.seconds = 900}, &findings[i], &test_error));
    assert_true(findings[0].queries > 0);
    assert_int_equal(findings[1].queries, 0);
    for (int id = 0; id < program->check_count; id++) {
        const hst_finding *first = &findings[0].checks[id];
        const hst_finding *second = &findings[1].checks[id];
        assert_int_equal(first->verdict, second->verdict);
        assert_string_equal(first->reason ? first->reason : "",
                            second->reason ? second->reason : "");
        if (program->checks[id]->is_assumed)
            assert_int_equal(second->verdict, HST_VERDICT_UNKNOWN);
    }
    assert_int_equal(findings[1].race.verdict, HST_VERDICT_PROVED);
    hst_findings_free(&findings[0]);
    hst_findings_free(&findings[1]);
    hst_ir_program_free(program);
}

static void *verify_in_thread(void *name)
{
    HST_SCOPED(proof) proof = NULL;
    hst_verify(name, &options, &proof, NULL);
    return hst_proof_verdict(proof) == HST_VERDICT_REFUTED ? name : NULL;
}

static void threads_may_prove_at_once(void **state)
{
    (void)state;
    char names[][4] = {"a.c", "b.c", "b.c"};
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, verify_in_thread, names[i]), 0);
    for (int i = 0; i < 3; i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        assert_ptr_equal(result, names[i]);
    }
}

static hst_status replay(const char *inputs)
{
    return hst_verify_replay(NULL, &options, "shift", inputs, &test_error);
}

static void a_replay_fails_only_where_the_stage_does(void **state)
{
    (void)state;
    assert_ok(replay("n=3 x[*]=1"));
    assert_ok(replay("n=3 by=1 x[*]=1 x[2]=0 x[99]=0"));
    assert_fails(replay("n=3 x[*]=1 x[2]=0"), HST_DEVICE_FAULT, "i = 2");
    assert_ok(replay("n=3 by=3"));
    assert_ok(replay(""));
    assert_fails(replay("n=2000000000 x[*]=1 x[1999999999]=0 @0:1999999999"), HST_DEVICE_FAULT,
                 "i = 1999999999");
    assert_ok(replay("n=2000000000 x[*]=1"));
}

static void bad_arguments_are_refused(void **state)
{
    (void)state;
    static const char *const words[] = {"m=1",    "n",      "n=",  "n=1.5", "by=256",
                                        "by=-1",  "n[0]=1", "x=1", "x[",    "x[-1]=0",
                                        "x[0]=a", "@1:0",   "@0",  "@0:1,2"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        assert_fails(replay(words[i]), HST_INVALID, words[i]);
    assert_fails(hst_verify_replay(NULL, &options, "other", "", &test_error), HST_INVALID, "other");
    assert_fails(replay(NULL), HST_INVALID, "NULL");
    hst_proof *proof = NULL;
    assert_fails(hst_verify(NULL, NULL, &proof, &test_error), HST_INVALID, "NULL");
    assert_fails(hst_verify("a.c", &options, NULL, &test_error), HST_INVALID, "NULL");
    hst_verify_options negative = options;
    negative.seconds = -1;
    assert_fails(hst_verify("a.c", &negative, &proof, &test_error), HST_INVALID, "time limit");
    assert_null(proof);
}

int main(void)
{
    if (!hst_program_find("z3", cache)) {
        puts("skipped: z3 is not installed");
        return TEST_SKIPPED;
    }
    if (hst_folder_create_temporary(cache, NULL) != HST_OK || setenv("HURSTLE_CACHE", cache, 1))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_proof_lists_its_obligations),
        cmocka_unit_test(cached_findings_are_the_same_and_cost_no_query),
        cmocka_unit_test(threads_may_prove_at_once),
        cmocka_unit_test(a_replay_fails_only_where_the_stage_does),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    hst_folder_remove(cache);
    return failures;
}
