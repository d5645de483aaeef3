// NVIDIA's driver 580: the loop ends in its second turn, though the counter only grows.
kernel void bug(global long2 *pairs) {
  size_t me = get_local_id(0);
  ulong start = pairs[me].x, turns = pairs[9].y, sum = 0;
  for (ulong turn = 0; start + turn >= start;) {
    sum += pairs[turn].y;
    if (++turn == turns) break;
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  pairs[me] = (long2)(sum, 36);
}
