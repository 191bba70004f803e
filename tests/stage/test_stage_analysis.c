/* What a launch works out for itself: which outputs need no clearing, and which checks cannot fail.
 * The interpreter says what is true, and neither answer may be yes unless it is. */
#include "lang/emit/ranges.h"
#include "lang/interpret.h"
#include "stage/call.h"
#include "stage/compare.h"

#include <stdio.h>
#include <string.h>

enum { HEIGHT = 4, WIDTH = 6, CELLS = HEIGHT * WIDTH };

typedef struct example {
    bool is_shown;
    const char *body;
} example;

#define ROWS "HST_PARALLEL for (int y = 0; y < h; y++) "
#define CELLS_OF ROWS "HST_PARALLEL for (int x = 0; x < w; x++) "

static hst_program *build(const char *body)
{
    char source[2048];
    snprintf(source, sizeof source,
             "#include <hurstle/stage.h>\nstatic const int swap[2] = {1, 0};\n"
             "static int wrap(int i, int n) { if (i < 0) return n - 1; return i == n ? 0 : i; }\n"
             "HST_STAGE void s(int h, int w, const uint8_t in[h][w], int out[h][w]) { %s }\n",
             body);
    return test_build(NULL, source, HST_CHECKS_ALL);
}

/* Whether it finishes. */
static bool interpret(const hst_call *call, uint8_t input, int out[CELLS])
{
    uint8_t in[CELLS];
    memset(in, input, sizeof in);
    const hst_ir_argument arguments[] = {
        {.scalar.i = HEIGHT}, {.scalar.i = WIDTH}, {.data = in}, {.data = out}};
    hst_ir_outcome outcome;
    assert_ok(hst_ir_run(call->stage->function, arguments, NULL, &outcome, &test_error));
    return outcome.verdict == HST_IR_FINISHED;
}

static bool depends_on_old_contents(const hst_call *call)
{
    for (int input = 0; input < 2; input++) {
        int zeros[CELLS] = {0};
        int ones[CELLS];
        memset(ones, 1, sizeof ones);
        assert_true(interpret(call, (uint8_t)input, zeros) &&
                    interpret(call, (uint8_t)input, ones));
        if (memcmp(zeros, ones, sizeof ones) != 0)
            return true;
    }
    return false;
}

static void outputs_are_cleared_unless_wholly_written(void **state)
{
    (void)state;
    static const example examples[] = {
        {true, CELLS_OF "out[y][x] = 1;"},
        {true, CELLS_OF "{ const int back = w - 1 - x; out[h - 1 - y][back] = 1; }"},
        {true, CELLS_OF "if (in[y][x]) out[y][x] = 1; else out[y][x] = 2;"},
        {true, CELLS_OF "{ if (in[y][x]) { out[y][x] = 1; continue; } out[y][x] = 2; }"},
        {true, ROWS "for (int x = 0; x < w; x++) out[y][x] = 1;"},
        {true, ROWS "for (int x = 0; x < w; x += 2) for (int k = 0; k < 2; k++) "
                    "out[y][x + swap[k]] = 1;"},
        {true, "HST_PARALLEL for (int y = 0; y < h; y += 2) HST_PARALLEL for (int x = 0; x < w; "
               "x += 2) { out[y][x] = 1; out[y + 1][x + 1] = 1; out[y][x + 1] = 1; "
               "out[y + 1][x] = 1; }"},
        {true, CELLS_OF "out[y][x] = 1;" CELLS_OF "out[y][x] += 1;"},
        {false, CELLS_OF "out[y][x] += 1;"},
        {false, CELLS_OF "HST_ADD(out[y][x], 1);" CELLS_OF "out[y][x] = out[y][x];"},
        {false, CELLS_OF "if (in[y][x]) out[y][x] = 1;"},
        {false, CELLS_OF "{ if (in[y][x]) continue; out[y][x] = 1; }"},
        {false, CELLS_OF "{ switch (in[y][x]) { case 1: continue; } out[y][x] = 1; }"},
        {false, CELLS_OF "if (x < 3) out[y][x] = 1; else out[y][w - 1 - x] = 2;"},
        {false, CELLS_OF "{ int column = x; column /= 2; out[y][column] = 1; }"},
        {false, CELLS_OF "out[y][(bool)x] = 1;"},
        {false, ROWS "for (int x = 0; x < w - 1; x++) out[y][x] = 1;"},
        {false, ROWS "for (int x = 1; x < w; x++) out[y][x] = 1;"},
        {false, ROWS "for (int x = 0; x < w; x += 2) out[y][x] = 1;"},
        {false, ROWS "for (int x = 0; x <= y; x++) out[y][x] = 1;"},
        {false, ROWS "for (int x = 0; x < w; x++) { out[y][x] = 1; if (in[y][x]) break; }"},
        {false, ROWS "for (int x = 0; x < 6; x++) { if (in[y][x]) continue; out[y][x] = 1; }"},
        {false, CELLS_OF "for (int k = 0; k < h - 4; k++) out[y][x] = 1;"},
        {false, "HST_PARALLEL for (int y = 0; y < h - 1; y++) for (int x = 0; x < w; x++) "
                "out[y][x] = 1;"},
    };
    for (size_t i = 0; i < sizeof examples / sizeof *examples; i++) {
        HST_SCOPED(program) program = build(examples[i].body);
        HST_SCOPED(call) call = test_call(program, "s", "h=4 w=6");
        assert_ok(hst_call_resolve(call, &test_error));
        if (hst_stage_writes_all(call->stage->function, 3, call->values, call->shapes[3]) !=
                examples[i].is_shown ||
            depends_on_old_contents(call) == examples[i].is_shown)
            fail_msg("%s", examples[i].body);
    }
}

static void checks_are_hoisted_unless_one_can_fail(void **state)
{
    (void)state;
    static const example examples[] = {
        {true, "out[y][x] = in[y][x > 0 ? x - 1 : x] + in[y][x < w - 1 ? x + 1 : x];"},
        {true, "for (int k = -1; k <= 1; k++) out[y][x] = in[wrap(y + k, h)][wrap(x - k, w)];"},
        {true, "if (x == 0 || x == w - 1) continue; out[y][x] = in[y][x - 1] - in[y][x + 1];"},
        {true, "out[y][x] = in[in[y][x] % h][in[y][x] >> 6] / (in[y][x] + 1) << (in[y][x] & 7);"},
        {true,
         "int d = in[y][x] - 9; out[y][x] = (uint8_t)fminf(sqrtf((float)(d * d + 99)), 255);"},
        {true, "for (int k = w - 1; k >= 0; k--) out[y][x] = in[y][k];"},
        {true,
         "int k = x + 1; if (k >= w) k = 0; HST_ASSERT(k < w); out[y][x] = in[swap[y & 1]][k];"},
        {false, "out[y][x] = in[y][x + 1];"},
        {false, "out[y][x] = in[y][x <= w - 1 ? x + 1 : x];"},
        {false, "out[y][x] = in[wrap(y + 2, h)][x];"},
        {false, "if (x == 0 && y == 0) continue; out[y][x] = in[y][x - 1];"},
        {false, "out[y][x] = 7 / in[y][x];"},
        {false, "out[y][x] = in[y][(x - 1) % w];"},
        {false, "out[y][x] = in[y][x] << 24;"},
        {false, "out[y][x] = in[y][(x | 2) ^ 1];"},
        {false, "out[y][x] = (uint8_t)(in[y][x] * 1.01f);"},
        {false, "out[y][x] = (int)sqrtf(in[y][x] - 1.0f);"},
        {false, "int k = 0; for (int j = 0; j < 3; j++) { out[y][x] = in[y][k]; k += 3; }"},
        {false, "int k = 0; switch (x) { case 0: k = 9; default: out[y][x] = in[y][k]; }"},
        {false, "int k = 0; while (k < 9) k++; out[y][x] = in[y][k];"},
        {false, "int k = 9; do out[y][x] = in[y][k]; while (k < w && k >= 0);"},
        {false, "for (unsigned k = 3; k != 9; k--) out[y][x] = in[y][k];"},
        {false, "for (int k = 0; k <= w; k++) out[y][x] = in[y][k];"},
        {false, "HST_ASSERT(x + y < 8);"},
    };
    for (size_t i = 0; i < sizeof examples / sizeof *examples; i++) {
        char body[512];
        snprintf(body, sizeof body, CELLS_OF "{ %s }", examples[i].body);
        HST_SCOPED(program) program = build(body);
        HST_SCOPED(call) call = test_call(program, "s", "h=4 w=6");
        assert_ok(hst_call_resolve(call, &test_error));
        const hst_ir_function *stage = call->stage->function;
        int out[CELLS];
        bool is_safe = interpret(call, 0, out) && interpret(call, 255, out);
        if (hst_ranges_prove(&program->analysis, stage, 0, call->values) != examples[i].is_shown ||
            is_safe != examples[i].is_shown ||
            (is_safe && program->analysis.stages[stage->id].nests[0].needs_checks))
            fail_msg("%s", examples[i].body);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(outputs_are_cleared_unless_wholly_written),
                                       cmocka_unit_test(checks_are_hoisted_unless_one_can_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
