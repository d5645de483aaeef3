// Intel's GPU compiler 1.0.12504, as in Debian 12, crashes on this. It needs no GPU and no `run`:
//
//   ocloc compile -device pvc -file igc-overflows-its-stack.cl
kernel void bug(global int *out, global const int *in, long count) {
  long me = get_global_id(0), base = in[0] > 1 ? me : count;
  base = in[1] > 2 ? base : 7;
  base = in[2] > 3 ? base : 9;
  int sum = 0;
  for (long turn = 0, at = base; turn < count; turn++) {
    sum += in[at] + in[at + 1];
    at = sum > 5 ? base : at;
    at = sum & 2 ? at : turn;
  }
  out[me] = sum;
}
