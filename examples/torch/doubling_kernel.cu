__global__ void double_each(float* values, long count) {
  const long i = (static_cast<long>(blockIdx.x) * blockDim.x) + threadIdx.x;
  if (i < count) values[i] *= 2;
}

void double_on_gpu(float* values, long count, int device) {
  int previous = 0;
  cudaGetDevice(&previous);
  cudaSetDevice(device);
  double_each<<<(count / 256) + 1, 256>>>(values, count);
  cudaSetDevice(previous);
}
