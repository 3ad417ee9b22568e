"""A signal has a handler in Python and an action in C. `signal.signal` always sets both."""

import _signal

cdef extern from "runtime/signal_actions.h":
    ctypedef struct SignalAction:
        pass
    void get_action(int number, SignalAction* action) noexcept
    void set_action(int number, SignalAction* action) noexcept
    void set_insistent_action(int number) noexcept


def swap_handler(int number, handler):
    """Replace one Python function by another, and keep the action: it may be faulthandler's."""
    cdef SignalAction action
    get_action(number, &action)
    _signal.signal(number, handler)
    set_action(number, &action)


def set_insistent_handler(int number, handler):
    """Once the signal has come, SIGALRM interrupts every wait until the process ends.

    Python alone runs no handler during a read or a write that began just after the signal, or
    while another thread took it.
    """
    _signal.signal(number, handler)
    set_insistent_action(number)
