#define TILE 32
#define ROWS 8

kernel __attribute__((reqd_work_group_size(TILE, ROWS, 1)))
void transpose(global const float *restrict from, global float *restrict to, int n) {
  local float tile[TILE][TILE + 1];
  INDEX y = get_local_id(1), x = get_local_id(0);
  INDEX top = get_group_id(1) * TILE, left = get_group_id(0) * TILE;
#pragma unroll
  for (INDEX j = 0; j < TILE; j += ROWS) tile[y + j][x] = from[(top + y + j) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (INDEX j = 0; j < TILE; j += ROWS) to[(left + y + j) * n + top + x] = tile[x][y + j];
}
