// The kernels of kernels.py as a CUDA programmer writes them: int indices, and restrict on every pointer.
#define TILE 16
#define BLOCK 256
#define BINS 256

extern "C" {

__global__ void saxpy(float a, const float *__restrict__ x, float *__restrict__ y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void stencil(const float *__restrict__ u, float *__restrict__ out, int rows, int columns) {
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    if (0 < i && i < rows - 1 && 0 < j && j < columns - 1) {
        int at = i * columns + j;
        out[at] = 0.25f * (u[at - columns] + u[at + columns] + u[at - 1] + u[at + 1]);
    }
}

__global__ void tiled_product(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c, int rows,
                              int depth, int columns) {
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * blockDim.x + x, row = blockIdx.y * blockDim.y + y;
    float total = 0;
    for (int start = 0; start < depth; start += TILE) {
        tile_a[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0;
        tile_b[y][x] = start + y < depth && column < columns ? b[(start + y) * columns + column] : 0;
        __syncthreads();
        for (int k = 0; k < TILE; k++) total += tile_a[y][k] * tile_b[k][x];
        __syncthreads();
    }
    if (row < rows && column < columns) c[row * columns + column] = total;
}

__global__ void block_sum(const float *__restrict__ x, float *__restrict__ sums, int n) {
    __shared__ float partial[BLOCK];
    int t = threadIdx.x;
    float total = 0;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) total += x[i];
    partial[t] = total;
    __syncthreads();
    for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) partial[t] += partial[t + gap];
        __syncthreads();
    }
    if (t == 0) sums[blockIdx.x] = partial[0];
}

__global__ void histogram(const unsigned char *__restrict__ data, int *__restrict__ counts, int n) {
    __shared__ int bins[BINS];
    for (int b = threadIdx.x; b < BINS; b += blockDim.x) bins[b] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[data[i]], 1);
    __syncthreads();
    for (int b = threadIdx.x; b < BINS; b += blockDim.x) atomicAdd(&counts[b], bins[b]);
}

__global__ void nbody(const float *__restrict__ position, const float *__restrict__ mass,
                      float *__restrict__ acceleration, float softening, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float x = position[3 * i], y = position[3 * i + 1], z = position[3 * i + 2], ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
        float dx = position[3 * j] - x, dy = position[3 * j + 1] - y, dz = position[3 * j + 2] - z;
        float square = dx * dx + dy * dy + dz * dz + softening;
        float pull = mass[j] / (square * sqrtf(square));
        ax += dx * pull;
        ay += dy * pull;
        az += dz * pull;
    }
    acceleration[3 * i] = ax;
    acceleration[3 * i + 1] = ay;
    acceleration[3 * i + 2] = az;
}
}
