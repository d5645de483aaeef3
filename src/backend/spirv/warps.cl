// NVIDIA's OpenCL has no sub-groups. Each of these waits for the lanes that exist and have not returned.
#define warp_barrier() asm volatile("bar.warp.sync -1;" ::: "memory")

static __attribute__((always_inline)) uint warp_shuffle(uint word, uint lane) {
    uint theirs;
    asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(theirs) : "r"(word), "r"(lane));
    return theirs;
}

static __attribute__((always_inline)) uint4 warp_ballot(uint vote) {
    uint lanes;
    asm volatile("{ .reg .pred holds; setp.ne.u32 holds, %1, 0; vote.sync.ballot.b32 %0, holds, -1; }"
        : "=r"(lanes) : "r"(vote));
    return (uint4)(lanes, 0, 0, 0);
}

