// Exits 0 only if a kernel really ran.

__global__ void fill(int* out) {
  *out = 42;
}

int main() {
  int* on_device = nullptr;
  int result = 0;
  if (cudaMalloc(&on_device, sizeof result) != cudaSuccess) return 2;
  fill<<<1, 1>>>(on_device);
  if (cudaGetLastError() != cudaSuccess) return 1;
  cudaMemcpy(&result, on_device, sizeof result, cudaMemcpyDeviceToHost);
  return result == 42 ? 0 : 1;
}
