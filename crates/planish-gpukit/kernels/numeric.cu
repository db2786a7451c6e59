// Stencils, neural networks and simulations.
#include "device.h"

KERNEL(heat_step)(int n, float rate, const float *__restrict__ from, float *__restrict__ to) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  float around = from[y * n + x - 1] + from[y * n + x + 1] + from[(y - 1) * n + x] + from[(y + 1) * n + x];
  to[y * n + x] = from[y * n + x] + rate * (around - 4 * from[y * n + x]);
}

// `from` has RADIUS more values at each end.
KERNEL(window_sum)(const int *from, int *to) {
  constexpr int RADIUS = 3, THREADS = 64;
  __shared__ int window[THREADS + 2 * RADIUS];
  window[threadIdx.x] = from[global_index()];
  if (threadIdx.x < 2 * RADIUS) window[THREADS + threadIdx.x] = from[global_index() + THREADS];
  __syncthreads();
  int sum = 0;
  for (int i = 0; i <= 2 * RADIUS; i++) sum += window[threadIdx.x + i];
  to[global_index()] = sum;
}

__constant__ float BINOMIAL[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

KERNEL(blur)(int n, const float *__restrict__ from, float *__restrict__ to) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  float sum = 0;
  for (int down = 0; down < 5; down++)
    for (int across = 0; across < 5; across++) {
      int row = min(max(y + down - 2, 0), n - 1), column = min(max(x + across - 2, 0), n - 1);
      sum += BINOMIAL[down] * BINOMIAL[across] * from[row * n + column];
    }
  to[y * n + x] = sum;
}

KERNEL(softmax)(int width, const float *__restrict__ from, float *__restrict__ to) {
  from += blockIdx.x * width;
  to += blockIdx.x * width;
  float top = -__builtin_inff(), sum = 0;
  for (int i = threadIdx.x; i < width; i += blockDim.x) top = __nv_fmaxf(top, from[i]);
  top = block_reduce(top, -__builtin_inff(), Largest());
  for (int i = threadIdx.x; i < width; i += blockDim.x) sum += __nv_expf(from[i] - top);
  sum = block_reduce(sum, 0.0f, Sum());
  for (int i = threadIdx.x; i < width; i += blockDim.x) to[i] = __nv_expf(from[i] - top) / sum;
}

KERNEL(layer_norm)(int width, const float *__restrict__ from, const float *__restrict__ gain,
                   const float *__restrict__ bias, float *__restrict__ to) {
  const float *row = from + (i64)blockIdx.x * width;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < width; i += blockDim.x) sum += row[i];
  float mean = block_reduce(sum, 0.0f, Sum()) / width;
  for (int i = threadIdx.x; i < width; i += blockDim.x) squares += (row[i] - mean) * (row[i] - mean);
  float scale = __nv_rsqrtf(block_reduce(squares, 0.0f, Sum()) / width + 1e-5f);
  for (int i = threadIdx.x; i < width; i += blockDim.x)
    to[(i64)blockIdx.x * width + i] = (row[i] - mean) * scale * gain[i] + bias[i];
}

KERNEL(gelu)(int n, float *values) {
  int i = global_index();
  if (i >= n) return;
  float x = values[i];
  values[i] = 0.5f * x * (1 + __nv_tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
}

// Angles of over 105,615 take the slow path of sinf and cosf.
KERNEL(rotate_pairs)(const float *__restrict__ angles, float2 *pairs) {
  int i = global_index();
  float sine = __nv_sinf(angles[i]), cosine = __nv_cosf(angles[i]);
  pairs[i] = {pairs[i].x * cosine - pairs[i].y * sine, pairs[i].x * sine + pairs[i].y * cosine};
}

// One thread for each query, with the softmax computed as the keys go by.
KERNEL(attention)(int keys, const float *__restrict__ query, const float *__restrict__ key,
                  const float *__restrict__ value, float *__restrict__ result) {
  constexpr int WIDTH = 8;
  float own[WIDTH], sums[WIDTH] = {}, top = -__builtin_inff(), total = 0;
  for (int d = 0; d < WIDTH; d++) own[d] = query[global_index() * WIDTH + d];
  for (int k = 0; k < keys; k++) {
    float score = 0;
    for (int d = 0; d < WIDTH; d++) score += own[d] * key[k * WIDTH + d];
    float higher = __nv_fmaxf(top, score), fade = __nv_expf(top - higher), weight = __nv_expf(score - higher);
    for (int d = 0; d < WIDTH; d++) sums[d] = sums[d] * fade + weight * value[k * WIDTH + d];
    total = total * fade + weight;
    top = higher;
  }
  for (int d = 0; d < WIDTH; d++) result[global_index() * WIDTH + d] = sums[d] / total;
}

// `w` is a body's mass. n is a multiple of the block's 32 threads.
KERNEL(n_body)(int n, const float4 *__restrict__ bodies, float4 *__restrict__ pulls) {
  __shared__ float4 others[32];
  float4 own = bodies[global_index()], pull = {};
  for (int start = 0; start < n; start += 32) {
    others[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
#pragma unroll 4
    for (int i = 0; i < 32; i++) {
      float4 other = others[i];
      float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
      float inverse = __nv_rsqrtf(x * x + y * y + z * z + 0.25f), strength = other.w * inverse * inverse * inverse;
      pull = {pull.x + x * strength, pull.y + y * strength, pull.z + z * strength, 0};
    }
    __syncthreads();
  }
  pulls[global_index()] = pull;
}

__device__ inline double normal_below(double x) { return 0.5 * __nv_erfc(-x * 0.7071067811865476); }

KERNEL(black_scholes)(double rate, double volatility, const double *__restrict__ price, const double *__restrict__ strike,
                      const double *__restrict__ years, double *__restrict__ call) {
  int i = global_index();
  double spread = volatility * __nv_sqrt(years[i]);
  double upper = (__nv_log(price[i] / strike[i]) + rate * years[i]) / spread + spread / 2;
  call[i] = price[i] * normal_below(upper) - strike[i] * __nv_exp(-rate * years[i]) * normal_below(upper - spread);
}

struct Particles {
  float *heights, *speeds;
  int count;
  float gravity, step, bounce;
};

KERNEL(bounce)(Particles all) {
  for (int i = global_index(); i < all.count; i += grid_threads()) {
    float speed = all.speeds[i] - all.gravity * all.step, height = all.heights[i] + speed * all.step;
    all.heights[i] = __builtin_fabsf(height);
    all.speeds[i] = height < 0 ? -speed * all.bounce : speed;
  }
}

KERNEL(nearest_centre)(int centre_count, const int *__restrict__ points, const int *__restrict__ centres, int *nearest) {
  constexpr int WIDTH = 4;
  int best = 0, least = __INT_MAX__;
  for (int centre = 0; centre < centre_count; centre++) {
    int distance = 0;
    for (int d = 0; d < WIDTH; d++) {
      int apart = points[global_index() * WIDTH + d] - centres[centre * WIDTH + d];
      distance += apart * apart;
    }
    if (distance < least) least = distance, best = centre;
  }
  nearest[global_index()] = best;
}

struct __attribute__((aligned(4))) Pixel { u8 red, green, blue, alpha; };

KERNEL(brightness)(float gamma, const Pixel *__restrict__ pixels, float *__restrict__ result) {
  Pixel pixel = pixels[global_index()];
  int grey = (77 * pixel.red + 150 * pixel.green + 29 * pixel.blue) >> 8;
  result[global_index()] = __nv_powf(grey * pixel.alpha / 65025.0f, gamma);
}
