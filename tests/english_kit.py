"""English that was written for these tests, and priors made from the shipped one."""

from array import array
from functools import cache

from lsazip.codecs.english.prior import shipped
from lsazip.priors.prior import Prior

STORY = """\
THE FERRY

The ferry left at six, and Marnie Oddleigh was not on it. She had walked down to the
harbour in good time, but the man who sold the tickets had gone home to his supper, and
by the time she found his house the boat was already a small light on the water.

"There's another in the morning," he said kindly. "You won't lose much by it."

"I shall lose my place," said Marnie. "They wrote that if I didn't come by the 14th they
would give it to somebody else--and I can't blame them."

He thought about this for a while, looking at her wet shoes. Then he took his coat from
the hook behind the door, called something to his wife, and led the way back along the
wall to where his own boat lay. It was not a large one, and it smelt of tar and old fish;
but the wind had dropped, and the tide would be with them for another hour.

Neither of them spoke during the crossing. When they reached the other side he refused
her money, and she never learned his name. Years afterwards, when she was head of the
school and Oddleigh was a name that people knew, she would still look for him whenever
the ferry came in.
"""
CODECS = ["english", "english:effort=best"]


def keep_going():
    pass


def altered(prior, name, change):
    """The prior with `change` applied to a copy of one array."""
    values = array(prior.arrays[name].format, prior.arrays[name].tobytes())
    change(values)
    return Prior(prior.kind, prior.settings, prior.arrays | {name: values})


@cache
def own_prior():
    """A prior that is not a shipped one, but predicts as well."""
    prior = shipped("full")
    return Prior(prior.kind, {**prior.settings, "epochs": 1.0}, prior.arrays)
