/* Stages under other compilers, and in threads with small stacks. */
#include "base/elf.h"
#include "base/process.h"
#include "base/size.h"
#include "stage/compare.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define HEADER "#include <hurstle/stage.h>\n"

static hst_device *cpu;

/* The index is in range because the loop ends only for an even count. */
static const char counting[] = HEADER "HST_STAGE void s(const unsigned count[1], int out[1]) {\n"
                                      "    HST_PARALLEL for (int i = 0; i < 1; i++) {\n"
                                      "#ifdef FINITE\n"
                                      "        for (unsigned j = 0; j < count[i]; j++) {}\n"
                                      "#else\n"
                                      "        for (unsigned j = 0; j != count[i]; j += 2) {}\n"
                                      "#endif\n"
                                      "        out[count[i] % 2] = 1;\n"
                                      "    }\n"
                                      "}\n";

static hst_status count_to(const hst_program *program, unsigned count)
{
    int out[2];
    HST_SCOPED(call) call = test_call(program, "s", "");
    const hst_array arrays[] = {test_vector(&count, HST_U32, 1), test_vector(out, HST_I32, 1)};
    hst_call_set_array(call, "count", &arrays[0], NULL);
    hst_call_set_array(call, "out", &arrays[1], NULL);
    return hst_call_launch(call, NULL, &test_error);
}

static void clang_keeps_a_loop_that_never_ends(void **state)
{
    (void)state;
    char path[HST_PATH_SIZE];
    if (!hst_program_find("clang", path))
        skip();
    setenv("HURSTLE_CC", path, 1);
    HST_SCOPED(program) program = test_build(cpu, counting, HST_CHECKS_NONE);
    unsetenv("HURSTLE_CC");
    assert_ok(count_to(program, 6));
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGALRM, SIG_DFL);
        ualarm(300000, 0);
        _exit(count_to(program, 7));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM);
}

/* In the machine code for sm_90, whose instructions have 16 bytes and begin with a 12-bit opcode.
 * -1 without NVRTC. */
static int count_branches(const char *define)
{
    enum { INSTRUCTION_BYTES = 16, BRANCH = 0x947 };
    const hst_program_options options = {.size = sizeof options,
                                         .defines = (const char *[]){define, NULL},
                                         .checks = HST_CHECKS_NONE};
    HST_SCOPED(program) program = NULL;
    assert_ok(hst_program_build(NULL, counting, &options, &program, &test_error));
    const hst_emit_options emit = {.size = sizeof emit, .kind = HST_EMIT_CUBIN, .architecture = 90};
    hst_bytes cubin = {0};
    hst_status status = hst_program_emit(program, &emit, &cubin.data, &cubin.size, &test_error);
    if (status == HST_UNSUPPORTED)
        return -1;
    assert_ok(status);
    hst_elf elf;
    assert_ok(hst_elf_open(&cubin, &elf, &test_error));
    size_t size = 0;
    const unsigned char *code = hst_elf_section(&elf, ".text.", "stage0_s_0", &size);
    int count = 0;
    for (size_t at = 0; code && at < size; at += INSTRUCTION_BYTES)
        count += ((code[at] | code[at + 1] << 8) & 0xFFF) == BRANCH;
    hst_bytes_free(&cubin);
    return count;
}

static void ptxas_keeps_a_loop_that_never_ends(void **state)
{
    (void)state;
    const int with_loop_deleted = count_branches("FINITE");
    if (with_loop_deleted < 0)
        skip();
    assert_true(count_branches(NULL) > with_loop_deleted);
}

static void options_that_void_proofs_are_refused(void **state)
{
    (void)state;
    static const char *const refused[] = {
        "-ffp-model=fast", "-fno-honor-nans", "-fdenormal-fp-math=preserve-sign",
        "-mfpmath=387",    "-ffinite-loops",  "--ftz true",
        "-O2 @options"};
    for (size_t i = 0; i < HST_COUNT(refused); i++) {
        hst_program *program = NULL;
        const hst_program_options options = {
            .size = sizeof options, .checks = HST_CHECKS_ALL, .compiler_options = refused[i]};
        assert_fails(hst_program_build(cpu, counting, &options, &program, &test_error), HST_INVALID,
                     "would void");
    }
}

static void a_compiler_that_adds_fast_math_is_refused(void **state)
{
    (void)state;
    static const char script[] = "#!/bin/sh\nexec cc \"$@\" -ffast-math\n";
    char folder[HST_PATH_SIZE];
    char path[HST_PATH_SIZE];
    assert_ok(hst_folder_create_temporary(folder, &test_error));
    hst_format(path, sizeof path, "%s/fast-cc", folder);
    assert_ok(hst_file_write(path, script, strlen(script), &test_error));
    assert_int_equal(chmod(path, S_IRWXU), 0);
    setenv("HURSTLE_CC", path, 1);
    hst_program *program = NULL;
    const hst_program_options options = {.size = sizeof options, .checks = HST_CHECKS_ALL};
    const hst_status status = hst_program_build(cpu, counting, &options, &program, &test_error);
    unsetenv("HURSTLE_CC");
    hst_folder_remove(folder);
    assert_fails(status, HST_COMPILE_ERROR, "is not IEEE's");
}

enum { ROWS = 64, TERMS = 1000, SMALL_STACK = 128 << 10 };

typedef struct limits_run {
    hst_bytes source;
    double sums[ROWS];
    double paths[ROWS][2];
    hst_status status;
} limits_run;

static hst_status run_stage_and_model(limits_run *run)
{
    const hst_program_options build = {.size = sizeof build, .checks = HST_CHECKS_ALL};
    HST_SCOPED(program) program = NULL;
    HST_SCOPED(call) call = NULL;
    HST_SCOPED(simulation) simulation = NULL;
    const hst_stage *stage = NULL;
    const hst_array sums = test_vector(run->sums, HST_F64, ROWS);
    const hst_array paths = hst_array_matrix(run->paths, NULL, HST_F64, ROWS, 2);
    const hst_simulation_options options = {.size = sizeof options,
                                            .model_source = run->source.data,
                                            .model_options = &build,
                                            .steps = 1};
    const bool has_failed =
        hst_program_build(cpu, run->source.data, &build, &program, &test_error) ||
        hst_program_stage(program, "s", &stage, &test_error) ||
        hst_call_create(stage, &call, &test_error) ||
        hst_call_set_array(call, "out", &sums, &test_error) ||
        hst_call_launch(call, NULL, &test_error) ||
        hst_simulation_create(cpu, &options, &simulation, &test_error) ||
        hst_simulation_run(simulation, 1, 0, &paths, NULL, &test_error);
    return has_failed ? test_error.status : HST_OK;
}

static void *run_in_thread(void *context)
{
    limits_run *run = context;
    run->status = run_stage_and_model(run);
    return NULL;
}

/* Nearly the most locals, and nearly the longest chain. Every new thread would get 128 KiB. */
static void the_limits_hold_on_small_stacks(void **state)
{
    (void)state;
#ifdef __SANITIZE_THREAD__
    skip(); /* its own data for a thread does not fit so small a stack */
#endif
    static limits_run run;
    assert_true(hst_bytes_print(
        &run.source, "%s",
        HEADER "static double mirrored(int k) {\n"
               "    double ramp[32000];\n"
               "    for (int j = 0; j < 32000; j++) ramp[j] = j;\n"
               "    return ramp[31999 - k];\n"
               "}\n"
               "HST_MODEL void m(hst_real x[1], const hst_real dw[1], hst_real t, hst_real dt) {\n"
               "    x[0] = mirrored((int)(9 * dt));\n"
               "}\n"
               "HST_STAGE void s(int n, double out[n]) {\n"
               "    const double size = n, sum = 0"));
    for (int i = 0; i < TERMS; i++)
        assert_true(hst_bytes_print(&run.source, " + size"));
    assert_true(hst_bytes_print(
        &run.source,
        ";\n    HST_PARALLEL for (int i = 0; i < n; i++) out[i] = sum + mirrored(i);\n}\n"));
    pthread_attr_t small;
    pthread_attr_init(&small);
    assert_int_equal(pthread_attr_setstacksize(&small, SMALL_STACK), 0);
    assert_int_equal(pthread_setattr_default_np(&small), 0);
    pthread_attr_destroy(&small);
    assert_ok(hst_cpu_set_threads(4, &test_error));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run_in_thread, &run), 0);
    pthread_join(thread, NULL);
    assert_ok(run.status);
    for (int i = 0; i < ROWS; i++)
        assert_true(run.sums[i] == TERMS * ROWS + 31999 - i && run.paths[i][1] == 31990);
    hst_bytes_free(&run.source);
}

int main(void)
{
    assert_ok(hst_device_open("cpu", &cpu, &test_error));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clang_keeps_a_loop_that_never_ends),
        cmocka_unit_test(ptxas_keeps_a_loop_that_never_ends),
        cmocka_unit_test(options_that_void_proofs_are_refused),
        cmocka_unit_test(a_compiler_that_adds_fast_math_is_refused),
        cmocka_unit_test(the_limits_hold_on_small_stacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
