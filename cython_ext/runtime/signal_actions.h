/* What the system does on a signal, which Python's `signal` can set but not read or keep. */

#include <Python.h>
#include <signal.h>

#ifdef _WIN32

typedef PyOS_sighandler_t SignalAction;
static void get_action(int number, SignalAction* action) { *action = PyOS_getsig(number); }
static void set_action(int number, SignalAction* action) { PyOS_setsig(number, *action); }
static void set_insistent_action(int number) { (void)number; }

#else

#include <errno.h>
#include <sys/time.h>

typedef struct sigaction SignalAction;
static void get_action(int number, SignalAction* action) { sigaction(number, NULL, action); }
static void set_action(int number, SignalAction* action) { sigaction(number, action, NULL); }

static void do_nothing(int number) { (void)number; }

static void insist_on(int number) {
    struct itimerval every_50_ms = {{0, 50000}, {0, 50000}};
    int interrupted_errno = errno;
    PyErr_SetInterruptEx(number);
    PyOS_setsig(SIGALRM, do_nothing);
    setitimer(ITIMER_REAL, &every_50_ms, NULL);
    errno = interrupted_errno;
}

static void set_insistent_action(int number) { PyOS_setsig(number, insist_on); }

#endif
