"""The step that both samplers share: drawing for a whole batch of tokens at once.

A token's weights come as several vectors, which are added up lane by lane. Its draw chooses a lane
of that sum here, and the sampler then finds the vector at which the lane's running sum passes what
is left of the draw. No sum is ever taken across the lanes of one vector, which is slow.
"""

import numpy as np

from taxotopic._runtime.kernels import STREAM_STEP, inlined, next_random, signed, unsigned
from taxotopic.topicmodels.lda.vectors import WIDTH, choose_lanes, load, store

MOST_BATCH = 64
# Where the parts of a float32 scratch array begin. Each member of a batch has a vector of summed
# weights, a chosen lane, and the rest of its draw. From `FREE` on, the array is the sampler's.
WEIGHTS, _LANES, _RESTS, FREE = (MOST_BATCH * place for place in (0, WIDTH, WIDTH + 1, WIDTH + 2))


@inlined
def draw_lanes(floats: np.ndarray, bits: np.ndarray, members: int, state: np.uint64) -> np.uint64:
    """Choose each member's lane, and return the next random state. `bits` is `floats` seen as uint32."""
    for member in range(members):
        # Each member has its own place in the stream, so this loop is vectorised.
        floats[unsigned(_RESTS + member)] = next_random(state + np.uint64(member) * STREAM_STEP)[1]
    for member in range(0, members, WIDTH):
        lanes, rests = choose_lanes(floats, WEIGHTS + member * WIDTH, load(floats, _RESTS + member))
        store(bits, _LANES + member, lanes)
        store(floats, _RESTS + member, rests)
    return state + np.uint64(members) * STREAM_STEP


@inlined
def lane_of(bits: np.ndarray, member: int) -> int:
    return signed(bits[unsigned(_LANES + member)])


@inlined
def passes(bits: np.ndarray, member: int, at: int) -> bool:
    """Whether the rest of a member's draw exceeds the running sum in the scratch array's item `at`."""
    # Positive floats are in the same order as their bits, which are quicker to compare.
    return bool(bits[unsigned(at)] < bits[unsigned(_RESTS + member)])
