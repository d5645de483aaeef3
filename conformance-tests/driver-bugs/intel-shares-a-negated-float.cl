// Intel's CPU runtime 2025.3: every work-item gets the negation that the last one computed.
kernel void bug(global long2 *pairs) {
  size_t me = get_local_id(0);
  local double tile[64];
  double negated = -as_double(pairs[me].x);
  for (long turn = 0; turn < pairs[2].y; turn++) {
    tile[me] = negated;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  pairs[me].x = as_long(tile[me]) & LONG_MAX;
}
