/* What the emitters and the prover rely on in the IR. */
#include "support/check.h"

#include "base/text.h"
#include "lang/parse.h"

#include <string.h>

static hst_ir_program *parse_body(const char *body)
{
    char text[1024];
    hst_format(text, sizeof text,
               "#include <hurstle/stage.h>\n"
               "static float last(int m, const float v[m]) { return v[0]; }\n"
               "HST_STAGE void s(int n, const float x[n + 1], float y[n][n]) {\n%s}",
               body);
    hst_ir_program *program;
    assert_ok(hst_ir_parse(&(hst_ir_source){.text = text}, &program, &test_error));
    return program;
}

#define EACH(counter) "HST_PARALLEL for (int " #counter " = 0; " #counter " < n; " #counter "++)"

static void checks_are_numbered_in_order(void **state)
{
    (void)state;
    hst_ir_program *program = parse_body("HST_REQUIRE(n > 1); const int m = n * 2;" EACH(
        i) "y[0][i] = x[i / 3] + last(n + 1, x) + last(m, x);");
    char listing[512] = "";
    for (int i = 0; i < program->check_count; i++) {
        const hst_ir_check *check = program->checks[i];
        const size_t used = strlen(listing);
        assert_int_equal(check->id, i);
        hst_format(listing + used, sizeof listing - used, "%s %s%s%s; ",
                   hst_ir_check_name(check->kind), check->text, check->is_assumed ? " assumed" : "",
                   check->at_launch ? " early" : "");
    }
    assert_string_equal(listing, "overflow n + 1 assumed early; requirement n > 1 assumed early; "
                                 "overflow n * 2 early; overflow n + 1; extent x; index x[i / 3]; "
                                 "index y[0][i]; ");
    hst_ir_program_free(program);
}

static int box_rank(const char *body)
{
    hst_ir_program *program = parse_body(body);
    const int rank = hst_ir_find_stage(program, "s")->nests[0].loop_count;
    hst_ir_program_free(program);
    return rank;
}

static void inner_loops_join_the_box_where_they_can(void **state)
{
    (void)state;
    assert_int_equal(box_rank(EACH(i) EACH(j) EACH(k) ";"), 3);
    assert_int_equal(box_rank(EACH(i) "{ const float v = x[i];" EACH(j) "y[i][j] = v; }"), 2);
    assert_int_equal(box_rank(EACH(i) "{ const float v = y[i][0];" EACH(j) "y[i][j] = v; }"), 1);
    assert_int_equal(box_rank(EACH(i) "{" EACH(j) "; y[i][0] = 1; }"), 1);
    assert_int_equal(box_rank(EACH(i) "if (i)" EACH(j) ";"), 1);
    assert_int_equal(box_rank(EACH(i) "HST_PARALLEL for (int j = i; j < n; j++);"), 1);
}

static void counted_loops_and_names(void **state)
{
    (void)state;
    hst_ir_program *program =
        parse_body(EACH(i) "{ for (int n = 9; n > 0; n -= 2);"
                           "for (int last = 0; last < 9; last++) last += i; }");
    const hst_ir_stmt *loop = hst_ir_find_stage(program, "s")->nests[0].body;
    assert_string_equal(loop->counter->name, "n");
    assert_string_equal(loop->counter->unique_name, "n_2");
    assert_int_equal(loop->stride, -2);
    assert_null(loop->next->counter);
    assert_string_equal(loop->next->init->variable->unique_name, "last_2");
    assert_null(hst_ir_find_stage(program, "last"));
    hst_ir_program_free(program);
}

static void files_in_memory_stand_in_for_the_disk(void **state)
{
    (void)state;
    const hst_ir_file files[] = {{.name = "far/main.c", .text = "#include \"part.h\""},
                                 {.name = "far/part.h", .text = "static const int t[2] = {4, 5};"}};
    hst_ir_source source = {.path = "far/main.c", .files = files, .file_count = 2};
    hst_ir_program *program;
    assert_ok(hst_ir_parse(&source, &program, &test_error));
    assert_int_equal(program->file_count, 2);
    assert_int_equal(program->tables[0]->values[1].i, 5);
    hst_ir_program_free(program);

    source.file_count = 1;
    assert_fails(hst_ir_parse(&source, &program, &test_error), HST_COMPILE_ERROR, "not found");
    assert_null(program);
    source.files = NULL;
    assert_fails(hst_ir_parse(&source, &program, &test_error), HST_IO_ERROR, "far/main.c");
    assert_fails(hst_ir_parse(NULL, &program, &test_error), HST_INVALID, "NULL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checks_are_numbered_in_order),
        cmocka_unit_test(inner_loops_join_the_box_where_they_can),
        cmocka_unit_test(counted_loops_and_names),
        cmocka_unit_test(files_in_memory_stand_in_for_the_disk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
