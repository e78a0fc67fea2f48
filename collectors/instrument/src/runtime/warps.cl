/* CUDA's warps and barriers, for a kernel that was lowered from it. A device without warps exchanges
   values through local memory, so every item of the group must come to each of these calls. `wait` is
   not 0 for an item that only keeps the others company. */

#define __ls_STEP static inline __attribute__((always_inline))

typedef struct {
    /* Two sets take turns, so that one barrier does for each exchange. A mask is 0 while its item waits. */
    ulong values[2][__ls_EXCHANGING], masks[2][__ls_EXCHANGING];
    /* Three take turns: one is read, one is written and one is cleared. */
    uint arrivals[3], votes[3];
} __ls_board;

typedef struct {
    __local __ls_board *board;
    uint exchanges, barriers;
    /* The mask of the last exchange, if that named this item and went on without it. */
    ulong owed;
    /* One more than the probe of an exchange that should have met an earlier one. */
    uint unmet;
    /* One more than the item's events when it first missed a barrier. */
    uint missed;
} __ls_warps;

__ls_STEP uint __ls_thread(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

#define __ls_DECLARE_WARPS \
    __local __ls_board __ls_shared_board; \
    __ls_warps __ls_w = {&__ls_shared_board}; \
    if (__ls_thread() == 0) __ls_shared_board.arrivals[0] = __ls_shared_board.votes[0] = 0; \
    barrier(CLK_LOCAL_MEM_FENCE)

/* A barrier. Returns where to read whether any item arrived, and their votes. */
__ls_STEP uint __ls_gather(__private __ls_warps *w, int arrives, int vote) {
    uint turn = w->barriers;
    w->barriers = turn == 2 ? 0 : turn + 1;
    if (arrives) w->board->arrivals[turn] = ~0u;
    if (arrives && vote) atomic_inc(&w->board->votes[turn]);
    if (__ls_thread() == 0) w->board->arrivals[w->barriers] = w->board->votes[w->barriers] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return turn;
}

/* PoCL 3 miscompiles a loop with barriers if it takes the condition to be the same for all items. */
__ls_STEP int __ls_any_thread(__private __ls_warps *w, int willing) {
    uint turn = __ls_gather(w, willing, 0);
    return (w->board->arrivals[turn] & (__ls_thread() | 1u << 31)) != 0;
}

__ls_STEP int __ls_count_barrier(__private __ls_warps *w, uint wait, uint events, int vote) {
    uint turn = __ls_gather(w, !wait, vote);
    if (wait && w->board->arrivals[turn] && !w->missed) w->missed = events + 1;
    return w->board->votes[turn];
}

/* A bit for each lane that takes part, and whose value is not 0 if that is asked for. */
static ulong __ls_lanes_where(__local __ls_board *board, uint turn, uint first, int needs_value) {
    ulong lanes = 0;
    for (uint lane = 0; lane < __ls_WARP && first + lane < __ls_EXCHANGING; lane++)
        if (board->masks[turn][first + lane] && (!needs_value || board->values[turn][first + lane]))
            lanes |= 1UL << lane;
    return lanes;
}

/* The mask with which another lane names this one, if any does. */
static ulong __ls_named_by(__local __ls_board *board, uint turn, uint thread) {
    uint first = thread / __ls_WARP * __ls_WARP;
    for (uint other = first; other < first + __ls_WARP && other < __ls_EXCHANGING; other++)
        if (board->masks[turn][other] >> thread % __ls_WARP & 1) return board->masks[turn][other];
    return 0;
}

/* A mask of 0 stands for whichever lanes are here. Returns where to read the others' values. */
__ls_STEP uint __ls_exchange(__private __ls_warps *w, uint wait, uint probe, ulong mask, ulong value) {
    uint turn = w->exchanges ^= 1, thread = __ls_thread();
    w->board->values[turn][thread] = wait ? 0 : value;
    w->board->masks[turn][thread] = wait ? 0 : mask | 1UL << thread % __ls_WARP;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    thread = __ls_thread();
    if (!__ls_PREDICATED) return turn;
    if (wait) {
        if (!w->owed) w->owed = __ls_named_by(w->board, turn, thread);
    } else if (mask) {
        uint first = thread / __ls_WARP * __ls_WARP, lanes = min(__ls_EXCHANGING - first, __ls_WARP);
        if (w->owed == mask && (mask & ~__ls_lanes_where(w->board, turn, first, 0)) << (64 - lanes))
            w->unmet = probe + 1;
        w->owed = 0;
    }
    return turn;
}

/* A lane that takes no part gives 0. */
__ls_STEP ulong __ls_shuffle(__private __ls_warps *w, uint wait, uint probe, ulong mask, ulong value, uint lane) {
    uint turn = __ls_exchange(w, wait, probe, mask, value);
    if (wait) return 0;
    uint other = __ls_thread() / __ls_WARP * __ls_WARP + lane % __ls_WARP;
    return other < __ls_EXCHANGING ? w->board->values[turn][other] : 0;
}

__ls_STEP ulong __ls_ballot(__private __ls_warps *w, uint wait, uint probe, ulong mask, int vote) {
    uint turn = __ls_exchange(w, wait, probe, mask, vote != 0);
    if (wait) return 0;
    return __ls_lanes_where(w->board, turn, __ls_thread() / __ls_WARP * __ls_WARP, 1) & (mask ? mask : ~0UL);
}

__ls_STEP void __ls_warp_barrier(__private __ls_warps *w, uint wait, uint probe, ulong mask) {
    __ls_exchange(w, wait, probe, mask, 0);
}

/* Names the lanes of a mask by the first of them. */
__ls_STEP uint __ls_first_of(ulong mask) {
    return __ls_thread() / __ls_WARP * __ls_WARP + (mask ? 63 - clz(mask & -mask) : 0);
}
