// Vectors and matrices.
#include "device.h"

KERNEL(saxpy)(int n, float a, const float *__restrict__ x, float *__restrict__ y) {
  for (int i = global_index(); i < n; i += grid_threads()) y[i] = a * x[i] + y[i];
}

KERNEL(add_quads)(int quads, const float4 *__restrict__ a, const float4 *__restrict__ b, float4 *__restrict__ sum) {
  int i = global_index();
  if (i >= quads) return;
  float4 left = a[i], right = b[i];
  sum[i] = {left.x + right.x, left.y + right.y, left.z + right.z, left.w + right.w};
}

KERNEL(scale_halves)(int n, float factor, const _Float16 *x, float *y) {
  int i = global_index();
  if (i < n) y[i] = x[i] * (_Float16)factor + x[n - 1 - i];
}

KERNEL(dot_product)(int n, const float *x, const float *y, float *result) {
  float sum = 0;
  for (int i = global_index(); i < n; i += grid_threads()) sum += x[i] * y[i];
  sum = block_reduce(sum, 0.0f, Sum());
  if (threadIdx.x == 0) atomic_add(result, sum);
}

KERNEL(matrix_product)(int n, const float *a, const float *b, float *c) {
  int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

constexpr int TILE = 16;

KERNEL(tiled_product)(int n, const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    left[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    right[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

// A block of 64 threads computes 32 by 32 results, and each thread keeps 4 by 4 in registers. n is a multiple of 32.
KERNEL(register_product)(int n, const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c)
    __launch_bounds__(64) {
  constexpr int SIDE = 32, DEPTH = 8, OWN = 4;
  __shared__ __attribute__((aligned(16))) float left[DEPTH][SIDE], right[DEPTH][SIDE];
  int top = blockIdx.y * SIDE, leftmost = blockIdx.x * SIDE, x = threadIdx.x % 8 * OWN, y = threadIdx.x / 8 * OWN;
  float sums[OWN][OWN] = {};
  for (int start = 0; start < n; start += DEPTH) {
    for (int part = 0; part < SIDE * DEPTH / 64; part++) {
      int i = part * 64 + threadIdx.x;
      left[i % DEPTH][i / DEPTH] = a[(top + i / DEPTH) * n + start + i % DEPTH];
      right[i / SIDE][i % SIDE] = b[(start + i / SIDE) * n + leftmost + i % SIDE];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < DEPTH; k++)
      for (int i = 0; i < OWN; i++)
        for (int j = 0; j < OWN; j++) sums[i][j] += left[k][y + i] * right[k][x + j];
    __syncthreads();
  }
  for (int i = 0; i < OWN; i++)
    for (int j = 0; j < OWN; j++) c[(top + y + i) * n + leftmost + x + j] = sums[i][j];
}

KERNEL(transpose)(int n, const float *__restrict__ from, float *__restrict__ to) {
  __shared__ float tile[32][33];
  int x = threadIdx.x, top = blockIdx.y * 32, leftmost = blockIdx.x * 32;
  for (int step = 0; step < 32; step += 8) {
    int y = threadIdx.y + step;
    tile[y][x] = from[(top + y) * n + leftmost + x];
  }
  __syncthreads();
  for (int step = 0; step < 32; step += 8) {
    int y = threadIdx.y + step;
    to[(leftmost + y) * n + top + x] = tile[x][y];
  }
}

// One warp for each row, of 8-bit weights that have one scale.
KERNEL(quantised_rows)(int columns, const signed char *__restrict__ weights, const float *__restrict__ scales,
                       const float *__restrict__ x, float *__restrict__ y) {
  int row = global_index() / 32;
  float sum = 0;
  for (int column = threadIdx.x % 32; column < columns; column += 32) sum += weights[row * columns + column] * x[column];
  sum = warp_reduce(sum, Sum());
  if (threadIdx.x % 32 == 0) y[row] = sum * scales[row];
}

KERNEL(sparse_rows)(int rows, const int *__restrict__ starts, const int *__restrict__ columns,
                    const double *__restrict__ values, const double *__restrict__ x, double *__restrict__ y) {
  int row = global_index();
  if (row >= rows) return;
  double sum = 0;
  for (int entry = starts[row]; entry < starts[row + 1]; entry++) sum += values[entry] * x[columns[entry]];
  y[row] = sum;
}

__device__ inline float2 operator*(float2 a, float2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }

// Each block of 32 threads transforms 64 points.
KERNEL(fourier)(const float2 *from, float2 *to) {
  constexpr int POINTS = 64;
  __shared__ float2 points[POINTS];
  for (u32 i = threadIdx.x; i < POINTS; i += 32) points[__builtin_bitreverse32(i) >> 26] = from[blockIdx.x * POINTS + i];
  for (int half = 1; half < POINTS; half *= 2) {
    __syncthreads();
    int phase = threadIdx.x & (half - 1), low = (threadIdx.x - phase) * 2 + phase;
    float2 turn;
    __nv_sincospif(-(float)phase / half, &turn.y, &turn.x);
    float2 even = points[low], odd = points[low + half] * turn;
    points[low] = {even.x + odd.x, even.y + odd.y};
    points[low + half] = {even.x - odd.x, even.y - odd.y};
  }
  __syncthreads();
  for (u32 i = threadIdx.x; i < POINTS; i += 32) to[blockIdx.x * POINTS + i] = points[i];
}
