__global__ void add_squares(unsigned count, unsigned long long* sum) {
  const unsigned long long i = (blockIdx.x * blockDim.x) + threadIdx.x + 1;
  if (i <= count) atomicAdd(sum, i * i);
}

bool total_on_gpu(unsigned count, unsigned long long* sum) {
  unsigned long long* on_gpu = nullptr;
  if (cudaMalloc(&on_gpu, sizeof *on_gpu) != cudaSuccess) return false;
  cudaMemset(on_gpu, 0, sizeof *on_gpu);
  add_squares<<<(count / 256) + 1, 256>>>(count, on_gpu);
  const bool done = cudaGetLastError() == cudaSuccess &&
                    cudaMemcpy(sum, on_gpu, sizeof *sum, cudaMemcpyDeviceToHost) == cudaSuccess;
  cudaFree(on_gpu);
  return done;
}
