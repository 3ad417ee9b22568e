"""How many states, in any number of threads, use one learner and never see each other's text.

A state borrows its model's learner, and keeps its own text as a list of steps. On its turn the
learner is rewound to what the model knows, and takes those steps, unless they are still the last
that it took. Once that costs more than a copy would, the state gets a copy. So a text costs in
proportion to its length, and a long one runs at full speed, beside the others.
"""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable
from operator import methodcaller
from typing import TypeVar
from weakref import WeakSet

from lsazip.predictors.ids import Ids
from lsazip.predictors.learner import Learner

Result = TypeVar("Result")
StepList = list[Callable[[Learner], object]]

# Costs are counted in tokens that are noted and taken back.
_TOKENS_PER_STEP = 4  # over and above those that it reads
_TOKENS_PER_COPY = 256  # of however small a learner
_COPIED_BYTES_PER_TOKEN = 4096
# A copy takes memory too, so states that take turns repeat themselves for several times its price.
_REPEATS = 8


class _Loan:
    """A learner that has been lent."""

    def __init__(self, learner: Learner) -> None:
        self.learner, size = learner, learner.size
        # What a borrower may cost before a copy would have been cheaper.
        self.allowance = 0 if size is None else _TOKENS_PER_COPY + size // _COPIED_BYTES_PER_TOKEN
        self.lock = threading.Lock()
        self.borrowers: WeakSet[Handle] = WeakSet()
        # The steps that it has taken since its mark, or None if it is not marked. While it is
        # changing this is a list that no one owns, so that a failure is followed by a rewind.
        self.taken: StepList | None = None

    def turn_to(self, steps: StepList | None) -> None:
        if self.taken is steps:
            return
        self.taken = []
        self.learner.rewind()
        if steps is not None:
            self.learner.mark()
            for step in steps:
                step(self.learner)
        self.taken = steps


class Handle:
    """The way to a learner, which may be its own, its own but lent, or borrowed."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self._lock = threading.Lock()
        self._loan: _Loan | None = None
        self._steps: StepList | None = None  # None unless it is borrowing
        self._length = 0  # of the steps, in tokens
        self._repeated = 0  # tokens of those steps that were taken again, for it or for its forks

    def ask(self, question: Callable[[Learner], Result]) -> Result:
        """The answer to a question that teaches the learner nothing."""
        with self._lock:
            self._leave_if_dear()
            if self._loan is None:
                return question(self._learner)
            with self._loan.lock:
                self._take_turn(self._loan, self._steps or None)
                return question(self._learner)

    def tell(self, step: Callable[[Learner], Result], tokens: int | None) -> Result:
        """Take a step over so many tokens, or over none but the position. It may be taken again."""
        with self._lock:
            if self._loan is None:
                return step(self._learner)
            length = 0 if tokens is None else tokens + _TOKENS_PER_STEP
            loan, steps = self._loan, self._steps
            if steps is None or self._is_dear(loan, length):
                self._leave(loan)
                return step(self._learner)
            with loan.lock:
                self._take_turn(loan, steps)
                loan.taken = []
                result = step(self._learner)
                steps.append(step)
                loan.taken = steps
            self._length += length
            return result

    def feed(self, step: Callable[[Learner, Ids], Result], ids: Ids) -> Result:
        """`tell`, for a step over ids that the caller may change afterwards."""
        loan = self._loan
        if loan is not None and ids.size < loan.allowance:
            ids = ids.copy()
        return self.tell(lambda learner: step(learner, ids), ids.size)

    # Two cases of `ask` and `tell` that run once a token, where making a step would take a third
    # of the time.

    def prob(self, token: int) -> float:
        with self._lock:
            if self._loan is None:
                return self._learner.prob(token)
        return float(self.ask(methodcaller("prob", token)))

    def repeat(self, token: int, count: int) -> None:
        with self._lock:
            if self._loan is None:
                return self._learner.repeat(token, count)
        self.tell(methodcaller("repeat", token, count), count)

    def fork(self) -> Handle:
        """A borrower that starts where this is. Neither will see what the other is told."""
        with self._lock:
            self._repeated += self._length
            self._leave_if_dear()
            loan = self._loan = self._loan or _Loan(self._learner)
            fork = Handle(self._learner)
            fork._loan, fork._steps, fork._length = loan, list(self._steps or ()), self._length
            with loan.lock:
                loan.borrowers.add(fork)
            return fork

    def copy_learner(self) -> Learner:
        with self._lock:
            return self._copy(self._loan) if self._loan else copy.deepcopy(self._learner)

    def _take_turn(self, loan: _Loan, steps: StepList | None) -> None:
        if loan.taken is not steps:
            self._repeated += self._length
            loan.turn_to(steps)

    def _is_dear(self, loan: _Loan, more: int = 0) -> bool:
        return max(self._length + more, self._repeated // _REPEATS) >= loan.allowance

    def _leave_if_dear(self) -> None:
        if self._loan and self._steps is not None and self._is_dear(self._loan):
            self._leave(self._loan)

    def _leave(self, loan: _Loan) -> None:
        """Become the only user of a learner. A lender gets its own back if no one needs it."""
        with loan.lock:
            loan.turn_to(None)
            is_needed = bool(loan.borrowers)
        learner = self._copy(loan) if is_needed else self._learner
        self._learner, self._loan, self._steps, self._length = learner, None, None, 0
        with loan.lock:
            loan.borrowers.discard(self)

    def _copy(self, loan: _Loan) -> Learner:
        with loan.lock:
            loan.turn_to(None)
            learner = copy.deepcopy(loan.learner)
        for step in self._steps or ():
            step(learner)
        return learner
