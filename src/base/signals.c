#include "base/signals.h"

#include <signal.h>
#include <stddef.h>

static const int endings[] = {SIGHUP, SIGINT, SIGTERM};

enum { ENDINGS = sizeof endings / sizeof *endings };

static _Thread_local int depth;
static _Thread_local sigset_t held;

void hst_signals_hold(void)
{
    if (depth++ > 0)
        return;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    sigemptyset(&held);
    for (int i = 0; i < ENDINGS; i++) {
        struct sigaction action;
        if (!sigismember(&blocked, endings[i]) && sigaction(endings[i], NULL, &action) == 0 &&
            action.sa_handler == SIG_DFL)
            sigaddset(&held, endings[i]);
    }
    pthread_sigmask(SIG_BLOCK, &held, NULL);
}

bool hst_signals_are_waiting(void)
{
    sigset_t pending;
    if (depth == 0 || sigpending(&pending) != 0)
        return false;
    for (int i = 0; i < ENDINGS; i++)
        if (sigismember(&pending, endings[i]) && sigismember(&held, endings[i]))
            return true;
    return false;
}

void hst_signals_release(void)
{
    if (--depth == 0)
        pthread_sigmask(SIG_UNBLOCK, &held, NULL);
}
