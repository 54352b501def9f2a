// Kernels that test the simulator on another compiler's PTX. README.md says how kernels.ptx is made from this file.

#define KERNEL extern "C" __global__ void
#define ALL_LANES 0xFFFFFFFFu

static __device__ unsigned global_index() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

KERNEL axpy(double *y, const double *__restrict__ x, float a, int n) {
    for (int i = global_index(); i < n; i += gridDim.x * blockDim.x) y[i] += a * x[i];
}

KERNEL coordinates(uint4 *out) {
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    uint4 *mine = &out[2 * (block * blockDim.x * blockDim.y * blockDim.z + thread)];
    mine[0] = make_uint4(blockIdx.z, blockIdx.y, blockIdx.x, 0);
    mine[1] = make_uint4(threadIdx.z, threadIdx.y, threadIdx.x, warpSize);
}

// Lanes leave the loop at different times, and take different branches inside it.
KERNEL collatz(int *steps, unsigned *active_after) {
    int count = 0;
    for (unsigned long long n = global_index() + 1; n != 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
    steps[global_index()] = count;
    active_after[global_index()] = __activemask();
}

// NVIDIA's math library: long polynomials, tables in global memory and a slow path with a local array.
KERNEL elementary(double *out, const double *x) {
    unsigned i = global_index();
    out[3 * i] = sin(x[i]);
    out[3 * i + 1] = log(fabs(x[i]));
    out[3 * i + 2] = expf(fmod(x[i], 20.0));
}

struct Pair {
    long long sum;
    signed char depth;
};

static __device__ __noinline__ Pair fibonacci(int n, const int *leaf) {
    if (n < 2) return {n * *leaf, 0};
    int copy = *leaf;
    Pair a = fibonacci(n - 1, &copy), b = fibonacci(n - 2, leaf);
    return {a.sum + b.sum, static_cast<signed char>(a.depth - 1)};
}

KERNEL recursion(long long *out, int leaf) {
    Pair pair = fibonacci(threadIdx.x % 12, &leaf);
    out[2 * threadIdx.x] = pair.sum;
    out[2 * threadIdx.x + 1] = pair.depth;
}

KERNEL sort_rows(short *rows, int length) {
    short row[16];
    short *mine = rows + global_index() * length;
#pragma unroll 1
    for (int i = 0; i < length; i++) {
        int j = i;
        for (; j > 0 && row[j - 1] > mine[i]; j--) row[j] = row[j - 1];
        row[j] = mine[i];
    }
#pragma unroll 1
    for (int i = 0; i < length; i++) mine[i] = row[i];
}

__constant__ float weights[4] = {0.5f, -2.0f, 3.25f, 8.0f};
__device__ int primes[5] = {2, 3, 5, 7, 11};
__device__ int *odd_primes = &primes[1];
__device__ unsigned calls;

struct Offsets {
    char unused;
    double values[4];
};

KERNEL tables(double *out, char scale, Offsets offsets) {
    unsigned i = threadIdx.x % 4;
    out[threadIdx.x] = weights[i] * odd_primes[i] * static_cast<signed char>(scale) + offsets.values[i];
    atomicAdd(&calls, 1);
}

KERNEL __launch_bounds__(256) block_sums(long long *sums, const int *x, int n) {
    extern __shared__ long long partial[];
    partial[threadIdx.x] = global_index() < n ? x[global_index()] : 0;
    for (unsigned half = blockDim.x / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

KERNEL reverse(int *x, bool with_barrier) {
    __shared__ int tile[256];
    tile[threadIdx.x] = x[global_index()];
    if (with_barrier) __syncthreads();
    x[global_index()] = tile[blockDim.x - 1 - threadIdx.x];
}

KERNEL block_votes(int *out, const int *x, int live) {
    if (threadIdx.x >= live) return;
    int *mine = out + 3 * threadIdx.x;
    mine[0] = __syncthreads_count(x[threadIdx.x]);
    mine[1] = __syncthreads_and(x[threadIdx.x]);
    mine[2] = __syncthreads_or(x[threadIdx.x]);
}

KERNEL warp_functions(int *out, const int *x) {
    int lane = threadIdx.x, value = x[lane];
    out[0 * 32 + lane] = __shfl_up_sync(ALL_LANES, value, 3, 16);
    out[1 * 32 + lane] = __shfl_down_sync(ALL_LANES, value, 5, 8);
    out[2 * 32 + lane] = __shfl_xor_sync(ALL_LANES, value, 9);
    out[3 * 32 + lane] = __shfl_sync(ALL_LANES, value, 3 * lane, 16);
    out[4 * 32 + lane] = __ballot_sync(ALL_LANES, value > 0);
    out[5 * 32 + lane] = __all_sync(0xFu << (lane & 28), value > 0);
    out[6 * 32 + lane] = __any_sync(0xFu << (lane & 28), value > 2);
    out[7 * 32 + lane] = __match_any_sync(ALL_LANES, value);
    out[8 * 32 + lane] = __reduce_min_sync(ALL_LANES, value);
    __syncwarp();
    out[9 * 32 + lane] = out[31 - lane];
}

KERNEL histogram(unsigned *counts, double *total, const unsigned char *x) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[x[global_index()]], 1);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
    atomicAdd(total, x[global_index()]);
}

KERNEL locked_count(int *lock, volatile int *count) {
    while (atomicCAS(lock, 0, 1)) continue;
    __threadfence();
    *count = *count + 1;
    __threadfence();
    atomicExch(lock, 0);
}

// Each warp waits for the next one, without a barrier.
KERNEL relay(volatile int *values) {
    int warp = threadIdx.x / 32;
    while (!values[warp + 1]) continue;
    values[warp] = values[warp + 1] + 1;
}

KERNEL arrival_order(unsigned *order, unsigned *count) {
    if (threadIdx.x % 32 == 0) order[atomicAdd(count, 1)] = global_index() / 32;
}

KERNEL wide_multiply_add(unsigned __int128 *x) {
    unsigned __int128 *mine = x + 3 * threadIdx.x;
    mine[0] = mine[0] * mine[1] + mine[2];
    mine[1] -= mine[2];
}

extern "C" __device__ int printf(const char *format, ...);

KERNEL greet(double x) {
    printf("%s %2d|%-*lld|%.3f %c 100%%\n", "thread", threadIdx.x, 12, 1ll << 33, x, 'z');
}
