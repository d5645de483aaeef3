// NVIDIA's driver 580: the loop ends in its second turn, though the counter only grows.
kernel void bug(global long2 *pairs) {
  size_t me = get_local_id(0);
  ulong start = pairs[me].x, turns = pairs[9].y, turn = 0;
  while (start + turn >= start && ++turn != turns) {}
  pairs[me] = (long2)(turn, turns);
}
