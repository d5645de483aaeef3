kernel void mark(global uint *restrict slots, uint at) { slots[at] = at + 1; }
