// The little of CUDA that the kernels use, so that they need none of NVIDIA's headers.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(threads) __attribute__((launch_bounds(threads)))

// clang's own threadIdx, blockIdx, blockDim and gridDim.
#include <__clang_cuda_builtin_vars.h>

// The benchmark includes each source many times, with another suffix for the kernels' names.
#define SUFFIX
#define PASTE(left, right) left##right
#define JOIN(left, right) PASTE(left, right)
#define KERNEL(name) extern "C" __global__ void JOIN(name, SUFFIX)

typedef unsigned char u8;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;

struct __attribute__((aligned(8))) float2 { float x, y; };
struct __attribute__((aligned(16))) float4 { float x, y, z, w; };

// From libdevice.
extern "C" {
__device__ float __nv_expf(float);
__device__ float __nv_sinf(float);
__device__ float __nv_cosf(float);
__device__ float __nv_powf(float, float);
__device__ float __nv_tanhf(float);
__device__ float __nv_rsqrtf(float);
__device__ float __nv_fmaxf(float, float);
__device__ void __nv_sincospif(float, float *, float *);
__device__ double __nv_exp(double);
__device__ double __nv_log(double);
__device__ double __nv_sqrt(double);
__device__ double __nv_erfc(double);
}

constexpr u32 WHOLE_WARP = 0xffffffff;

__device__ inline int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int grid_threads() { return gridDim.x * blockDim.x; }

template <class T> __device__ inline T min(T a, T b) { return b < a ? b : a; }
template <class T> __device__ inline T max(T a, T b) { return a < b ? b : a; }

__device__ inline int atomic_add(int *sum, int value) { return __nvvm_atom_add_gen_i(sum, value); }
__device__ inline float atomic_add(float *sum, float value) { return __nvvm_atom_add_gen_f(sum, value); }

__device__ inline float shuffle_xor(float value, int bits) { return __nvvm_shfl_sync_bfly_f32(WHOLE_WARP, value, bits, 31); }
__device__ inline int shuffle_xor(int value, int bits) { return __nvvm_shfl_sync_bfly_i32(WHOLE_WARP, value, bits, 31); }

struct Sum {
  template <class T> __device__ T operator()(T a, T b) const { return a + b; }
};
struct Largest {
  __device__ float operator()(float a, float b) const { return __nv_fmaxf(a, b); }
  __device__ int operator()(int a, int b) const { return max(a, b); }
};

// Gives every lane the result.
template <class T, class Combine> __device__ T warp_reduce(T value, Combine combine) {
  for (int bits = 16; bits > 0; bits /= 2) value = combine(value, shuffle_xor(value, bits));
  return value;
}

// Gives every thread the result. `neutral` changes nothing when it is combined.
template <class T, class Combine> __device__ T block_reduce(T value, T neutral, Combine combine) {
  __shared__ T of_warps[32];
  u32 lane = threadIdx.x % 32;
  value = warp_reduce(value, combine);
  __syncthreads();
  if (lane == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();
  return warp_reduce(lane < blockDim.x / 32 ? of_warps[lane] : neutral, combine);
}
