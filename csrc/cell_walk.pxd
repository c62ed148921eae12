# Grid-free limits for Poisson constructions in which the rivals of n form a block of counts.
#
# The rivals are the counts that enter the acceptance region before n, and n is accepted while
# the probability outside them exceeds alpha. Count k joins them once the mean passes edge(k),
# away from n. The outside probability just short of that edge falls as k moves away from n, so
# the last accepted edge is found by a monotone search. Between edges it has a single minimum,
# so the limit is that edge or the one root in the next cell.

from libc.math cimport INFINITY, NAN, sqrt
from libc.stdint cimport int64_t

from kernel cimport larger, smaller
from poisson_law cimport at_least, at_most, pmf
from roots cimport Slopes, halley, last_true


ctypedef struct Block:
    double first
    double last
    double alpha


ctypedef struct BlockTails:
    double excess  # the probability outside the block, minus alpha
    double before  # p(first - 1)
    double end  # p(last)


cdef inline BlockTails block_tails(const Block* block, double mean) noexcept nogil:
    cdef double before, term, inside, k
    # A short block is quickest to sum, but 1 - sum keeps too few digits of a small alpha.
    if block.alpha > 1e-3 and block.first > 0 and block.last - block.first < 64 and mean < 500:
        k = block.first - 1
        before = term = pmf(k, mean)
        inside = 0
        while k < block.last:
            k += 1
            term *= mean / k
            inside += term
        return BlockTails(1 - block.alpha - inside, before, term)
    return BlockTails(
        at_most(block.first - 1, mean) + at_least(block.last + 1, mean) - block.alpha,
        pmf(block.first - 1, mean),
        pmf(block.last, mean),
    )


cdef inline Slopes excess_slopes(const Block* block, BlockTails tails, double mean) noexcept nogil:
    cdef double slope = tails.end - tails.before
    return Slopes(
        tails.excess,
        slope,
        (tails.end * block.last - tails.before * (block.first - 1)) / mean - slope,
    )


cdef inline Slopes block_excess(double mean, void* block) noexcept nogil:
    return excess_slopes(<Block*>block, block_tails(<Block*>block, mean), mean)


cdef inline double block_root(
    Block* block, double rejected, double accepted, double start, BlockTails at_start
) noexcept nogil:
    """The mean at which the block holds 1 - alpha, given its tails at one end of the bracket."""
    cdef Slopes at = excess_slopes(block, at_start, start)
    cdef double guess = start - 2 * at.value * at.slope / (
        2 * at.slope * at.slope - at.value * at.curvature
    )
    if not smaller(rejected, accepted) < guess < larger(rejected, accepted):
        guess = start + sqrt(start) if accepted == INFINITY else 0.5 * (rejected + accepted)
    return halley(block_excess, block, rejected, accepted, guess, 3e-5 * smaller(guess, 1))


ctypedef double (*Edge)(double, void*) noexcept nogil


ctypedef struct Probe:
    double mean
    BlockTails tails


ctypedef struct Walk:
    double n
    double alpha
    Edge edge
    void* context
    double count  # set by a walk: the farthest count whose edge is accepted
    Probe accepted  # at that edge
    Probe rejected  # at the next one


ctypedef struct WalkLimit:
    double mean
    int64_t branch


cdef inline Walk new_walk(double n, double alpha, Edge edge, void* context) noexcept nogil:
    cdef Walk walk
    walk.n, walk.alpha, walk.edge, walk.context, walk.count = n, alpha, edge, context, n
    walk.accepted.mean, walk.accepted.tails = NAN, BlockTails(NAN, NAN, NAN)
    walk.rejected = walk.accepted
    return walk


cdef inline Block rivals_short_of(const Walk* walk, double k) noexcept nogil:
    if k > walk.n:
        return Block(walk.n + 1, k - 1, walk.alpha)
    return Block(k + 1, walk.n - 1, walk.alpha)


cdef inline bint edge_is_accepted(double k, void* context) noexcept nogil:
    cdef Walk* walk = <Walk*>context
    cdef Block rivals = rivals_short_of(walk, k)
    cdef Probe probe
    probe.mean = walk.edge(k, walk.context)
    probe.tails = block_tails(&rivals, probe.mean)
    if probe.tails.excess > 0:
        walk.accepted = probe
    else:
        walk.rejected = probe
    return probe.tails.excess > 0


cdef inline WalkLimit limit_beyond_edge(Walk* walk, double direction) noexcept nogil:
    cdef Block rivals = rivals_short_of(walk, walk.count + direction)
    cdef double edge = walk.accepted.mean
    cdef BlockTails tails = walk.accepted.tails
    if direction > 0:
        tails.end *= edge / walk.count
        tails.excess -= tails.end
    else:
        tails.excess -= tails.before
        tails.before *= walk.count / edge
    if tails.excess <= 0:
        return WalkLimit(edge, 2 * <int64_t>walk.count)
    return WalkLimit(
        block_root(&rivals, walk.rejected.mean, edge, edge, tails), 2 * <int64_t>walk.count + 1
    )


cdef inline WalkLimit walk_up(Walk* walk, double guess) noexcept nogil:
    """The greatest accepted mean. `guess` is near the count whose edge lies there."""
    walk.count = last_true(edge_is_accepted, walk, walk.n, INFINITY, guess)
    return limit_beyond_edge(walk, 1)


cdef inline WalkLimit walk_down(Walk* walk, double guess) noexcept nogil:
    """The least accepted mean, for n > 0. edge(-1) must give the least allowed mean."""
    walk.count = last_true(edge_is_accepted, walk, walk.n, -2, guess)
    if walk.count < 0:
        return WalkLimit(walk.accepted.mean, -1)
    return limit_beyond_edge(walk, -1)
