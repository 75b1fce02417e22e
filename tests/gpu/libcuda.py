"""Asks the real libcuda, in a process of its own.

libcuda.py            prints the UUIDs that it shows, by ordinal
libcuda.py BYTES      allocates so much on cuda:0 for each line of input, and answers with the status
"""

import ctypes
import sys
import uuid

cuda = ctypes.CDLL("libcuda.so.1")


def device(ordinal):
    handle = ctypes.c_int()
    assert cuda.cuDeviceGet(ctypes.byref(handle), ordinal) == 0
    return handle


def print_uuids():
    count = ctypes.c_int(0)
    if cuda.cuInit(0) == 0:
        assert cuda.cuDeviceGetCount(ctypes.byref(count)) == 0
    for ordinal in range(count.value):
        raw = ctypes.create_string_buffer(16)
        assert cuda.cuDeviceGetUuid_v2(raw, device(ordinal)) == 0
        print(uuid.UUID(bytes=raw.raw))


def allocate(size):
    context = ctypes.c_void_p()
    assert cuda.cuInit(0) == 0
    assert cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), device(0)) == 0
    assert cuda.cuCtxSetCurrent(context) == 0
    print("ready", flush=True)
    for _ in sys.stdin:
        print(cuda.cuMemAlloc_v2(ctypes.byref(ctypes.c_uint64()), ctypes.c_size_t(size)), flush=True)


if len(sys.argv) > 1:
    allocate(int(sys.argv[1]))
else:
    print_uuids()
