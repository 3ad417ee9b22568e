"""Profiles as the core packs them."""

import numpy as np

from lsazip.profile import Profile

COUNT_CLASS = np.dtype([("count", np.uint64), ("size", np.float64)])


def pack_profile(profile: Profile) -> bytes:
    classes = np.empty(profile.counts.size, COUNT_CLASS)
    classes["count"], classes["size"] = profile.counts, profile.sizes
    return classes.tobytes()


def unpack_profile(packed: bytes, alphabet: int) -> Profile:
    classes = np.frombuffer(packed, COUNT_CLASS)
    return Profile(classes["count"].astype(np.int64), classes["size"].astype(np.int64), alphabet)
