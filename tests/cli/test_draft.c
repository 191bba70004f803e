/* Drafts with a hidden name, which the command's own tests reach only on some file systems. */
#include "io/draft.h"
#include "support/check.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct place {
    char folder[32];
    char target[64];
} place;

static place make_place(void)
{
    place at = {.folder = "draft-XXXXXX"};
    assert_non_null(mkdtemp(at.folder));
    snprintf(at.target, sizeof at.target, "%s/out", at.folder);
    return at;
}

static void a_file_appears_only_when_published(void **state)
{
    (void)state;
    place at = make_place();
    draft kept;
    draft dropped;
    assert_int_equal(draft_open_named(&kept, at.target, NULL), 0);
    assert_int_equal(draft_open_named(&dropped, at.target, NULL), 0);
    assert_int_equal(write(kept.descriptor, "whole", 5), 5);
    assert_int_equal(access(at.target, F_OK), -1);
    assert_int_equal(draft_publish(&kept), 0);
    draft_discard(&kept);
    draft_discard(&dropped);
    struct stat file;
    assert_int_equal(stat(at.target, &file), 0);
    assert_int_equal(file.st_size, 5);
    assert_int_equal(unlink(at.target), 0);
    assert_int_equal(rmdir(at.folder), 0);
}

static void a_signal_removes_every_draft_and_still_kills(void **state)
{
    (void)state;
    place at = make_place();
    pid_t child = fork();
    if (child == 0) {
        draft files[2];
        if (draft_open_named(&files[0], at.target, NULL) == 0 &&
            draft_open_named(&files[1], at.target, NULL) == 0 && rmdir(at.folder) != 0)
            raise(SIGTERM);
        _exit(1);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), SIGTERM);
    assert_int_equal(rmdir(at.folder), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_appears_only_when_published),
        cmocka_unit_test(a_signal_removes_every_draft_and_still_kills),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
