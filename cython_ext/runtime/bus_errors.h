/* Reading a mapped file beyond its end raises SIGBUS. Here the mapping turns into zeros instead. */

#include <stddef.h>

typedef struct {
    void *start;
    size_t size;
    volatile int is_lost;
} Mapping;

#ifdef _WIN32 /* where a mapped file cannot be cut */

static Mapping *watch(Mapping *mapping) { (void)mapping; return NULL; }
static void handle_bus_errors(void) {}

#else

#include <signal.h>
#include <sys/mman.h>

static __thread Mapping *volatile watched;
static struct sigaction earlier_action;

/* Returns the mapping that this thread watched until now. */
static Mapping *watch(Mapping *mapping) {
    Mapping *outer = watched;
    watched = mapping;
    return outer;
}

static void on_bus_error(int number, siginfo_t *info, void *context) {
    Mapping *own = watched;
    int flags = MAP_PRIVATE | MAP_ANON | MAP_FIXED;
    (void)context;
    if (own && (size_t)((char *)info->si_addr - (char *)own->start) < own->size &&
        mmap(own->start, own->size, PROT_READ, flags, -1, 0) != MAP_FAILED) {
        own->is_lost = 1;
    } else {
        sigaction(number, &earlier_action, NULL);
        if (info->si_code <= 0) raise(number); /* it was sent, so returning would not repeat it */
    }
}

static void handle_bus_errors(void) {
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigemptyset(&action.sa_mask);
    sigaction(SIGBUS, &action, &earlier_action);
}

#endif
