// Reductions, scans, sorts and others in which threads work together.
#include "device.h"

KERNEL(tree_sum)(int n, const int *values, int *of_blocks) {
  extern __shared__ int partial[];
  u32 own = threadIdx.x;
  partial[own] = global_index() < n ? values[global_index()] : 0;
  __syncthreads();
  for (u32 stride = blockDim.x / 2; stride > 0; stride >>= 1) {
    if (own < stride) partial[own] += partial[own + stride];
    __syncthreads();
  }
  if (own == 0) of_blocks[blockIdx.x] = partial[0];
}

KERNEL(largest)(int n, const int *__restrict__ values, int *result) {
  int best = -__INT_MAX__;
  for (int i = global_index(); i < n; i += grid_threads()) best = max(best, values[i]);
  best = block_reduce(best, -__INT_MAX__, Largest());
  if (threadIdx.x == 0) __nvvm_atom_max_gen_i(result, best);
}

// The value goes into the high half, so that the first of equal values wins.
KERNEL(first_smallest)(int n, const u32 *values, u64 *result) {
  u64 best = ~0ull;
  for (int i = global_index(); i < n; i += grid_threads()) best = min(best, (u64)values[i] << 32 | i);
  __nvvm_atom_min_gen_ull(result, best);
}

// The last block to finish adds up what all have written.
KERNEL(single_pass_sum)(const int *values, volatile int *of_blocks, u32 *finished, int *result) {
  __shared__ bool is_last;
  int sum = block_reduce(values[global_index()], 0, Sum());
  if (threadIdx.x == 0) {
    of_blocks[blockIdx.x] = sum;
    __nvvm_membar_gl();
    is_last = __nvvm_atom_inc_gen_ui(finished, gridDim.x - 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) return;
  sum = 0;
  for (u32 i = threadIdx.x; i < gridDim.x; i += blockDim.x) sum += of_blocks[i];
  sum = block_reduce(sum, 0, Sum());
  if (threadIdx.x == 0) *result = sum;
}

// Blelloch's exclusive scan of 128 values by 64 threads.
KERNEL(tree_scan)(const int *values, int *sums) {
  constexpr int N = 128;
  __shared__ int tree[N];
  int own = threadIdx.x, start = blockIdx.x * N;
  tree[2 * own] = values[start + 2 * own];
  tree[2 * own + 1] = values[start + 2 * own + 1];
  for (int stride = 1; stride < N; stride *= 2) {
    __syncthreads();
    int right = (own + 1) * 2 * stride - 1;
    if (right < N) tree[right] += tree[right - stride];
  }
  if (own == 0) tree[N - 1] = 0;
  for (int stride = N / 2; stride > 0; stride /= 2) {
    __syncthreads();
    int right = (own + 1) * 2 * stride - 1;
    if (right < N) {
      int left = tree[right - stride];
      tree[right - stride] = tree[right];
      tree[right] += left;
    }
  }
  __syncthreads();
  sums[start + 2 * own] = tree[2 * own];
  sums[start + 2 * own + 1] = tree[2 * own + 1];
}

__device__ inline int warp_scan(int value) {
  for (u32 distance = 1; distance < 32; distance *= 2) {
    int earlier = __nvvm_shfl_sync_up_i32(WHOLE_WARP, value, distance, 0);
    if (threadIdx.x % 32 >= distance) value += earlier;
  }
  return value;
}

KERNEL(shuffle_scan)(const int *__restrict__ values, int *__restrict__ sums) {
  __shared__ int of_warps[32];
  u32 warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  int sum = warp_scan(values[global_index()]);
  if (lane == 31) of_warps[warp] = sum;
  __syncthreads();
  if (warp == 0) of_warps[lane] = warp_scan(lane < blockDim.x / 32 ? of_warps[lane] : 0);
  __syncthreads();
  sums[global_index()] = warp > 0 ? sum + of_warps[warp - 1] : sum;
}

KERNEL(histogram)(int n, const u8 *__restrict__ bytes, int *counts) {
  __shared__ int own_counts[256];
  for (u32 i = threadIdx.x; i < 256; i += blockDim.x) own_counts[i] = 0;
  __syncthreads();
  for (int i = global_index(); i < n; i += grid_threads()) atomic_add(&own_counts[bytes[i]], 1);
  __syncthreads();
  for (u32 i = threadIdx.x; i < 256; i += blockDim.x)
    if (own_counts[i] != 0) atomic_add(&counts[i], own_counts[i]);
}

// Each warp moves its positive values to the front of its part.
KERNEL(compact)(const int *values, int *kept, int *counts) {
  int i = global_index(), value = values[i];
  u32 votes = __nvvm_vote_ballot_sync(WHOLE_WARP, value > 0);
  if (value > 0) kept[(i & ~31) + __builtin_popcount(votes & __nvvm_read_ptx_sreg_lanemask_lt())] = value;
  int count = __nvvm_bar0_popc(value > 0);
  if (threadIdx.x == 0) counts[blockIdx.x] = count;
}

KERNEL(bitonic_sort)(u32 *values) {
  extern __shared__ u32 keys[];
  u32 own = threadIdx.x;
  keys[own] = values[global_index()];
  __syncthreads();
  for (u32 run = 2; run <= blockDim.x; run *= 2) {
    for (u32 distance = run / 2; distance > 0; distance /= 2) {
      u32 partner = own ^ distance;
      if (partner > own && (keys[own] > keys[partner]) == ((own & run) == 0)) {
        u32 first = keys[own];
        keys[own] = keys[partner];
        keys[partner] = first;
      }
      __syncthreads();
    }
  }
  values[global_index()] = keys[own];
}

// Each warp sorts its 32 keys of 8 bits.
KERNEL(radix_sort)(u8 *values) {
  __shared__ u8 keys[128];
  u32 first = threadIdx.x & ~31, lane = threadIdx.x % 32, key = values[global_index()];
  for (int bit = 0; bit < 8; bit++) {
    bool is_set = key >> bit & 1;
    u32 set = __nvvm_vote_ballot_sync(WHOLE_WARP, is_set), before = (1u << lane) - 1;
    keys[first + (is_set ? __builtin_popcount(~set) + __builtin_popcount(set & before) : __builtin_popcount(~set & before))] = key;
    __nvvm_bar_warp_sync(WHOLE_WARP);
    key = keys[threadIdx.x];
    __nvvm_bar_warp_sync(WHOLE_WARP);
  }
  values[global_index()] = key;
}

// Inserts nonzero keys into an open hash table whose size is a power of two.
KERNEL(count_distinct)(int n, u32 size, const int *keys, int *table, int *count) {
  if (global_index() >= n) return;
  int key = keys[global_index()];
  for (u32 slot = key * 0x9e3779b1u >> 8;; slot++) {
    int found = __nvvm_atom_cas_gen_i(&table[slot & (size - 1)], 0, key);
    if (found == 0) atomic_add(count, 1);
    if (found == 0 || found == key) return;
  }
}

KERNEL(breadth_first_step)(int nodes, int level, const int *__restrict__ starts, const int *__restrict__ targets, int *levels) {
  int node = global_index();
  if (node >= nodes || levels[node] != level) return;
  for (int edge = starts[node]; edge < starts[node + 1]; edge++)
    if (levels[targets[edge]] < 0) levels[targets[edge]] = level + 1;
}
