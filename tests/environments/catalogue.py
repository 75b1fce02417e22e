"""Real Python environments, broken and healthy. The versions are exact, since each fault depends on them."""

from dataclasses import dataclass, field

T2 = "torch==2.2.2 numpy==1.26.4"
T6 = "torch==2.6.0 numpy==1.26.4"
T11 = "torch==2.11.0 numpy==1.26.4"
JAX = "jax[cuda12]==0.6.2"
JAX_DEVICES = "import jax; jax.devices()"
PROVIDERS = "import onnxruntime; print(onnxruntime.get_available_providers())"
NVJITLINK = "{extra}/nvidia/nvjitlink/lib"


@dataclass(frozen=True)
class Case:
    name: str
    # Each is one of: install, force (with no dependencies), uninstall, and conda; or extra and conda-extra,
    # which install into a folder outside the environment.
    steps: list[str]
    package: str
    trial: str = ""  # Python code; by default it imports the package
    error: str = ""  # what the trial prints if the environment is broken
    names: list[str] = field(default_factory=list)  # what our evidence and remedy must hold
    severity: str = "error"
    env: dict[str, str] = field(default_factory=dict)
    curable: bool = True  # the first command of our remedy makes the trial pass, with no GPU
    for_gpus: bool = True  # doctor examines the package
    warned: tuple[str, ...] = ()  # the areas of doctor that rightly warn, though it is healthy


BROKEN = [
    Case(
        "torchvision-for-older-torch",
        [f"install {T6} pillow", "force torchvision==0.20.1"],
        "torchvision",
        error="operator torchvision::nms does not exist",
        names=["VariableInfo", "torch==2.5.1", "torchvision==0.21.0"],
    ),
    Case(
        "torchaudio-for-newer-torch",
        [f"install {T6}", "force torchaudio==2.7.1"],
        "torchaudio",
        error="undefined symbol",
        names=["ABI", "torch==2.7.1", "torchaudio==2.6.0"],
    ),
    Case(
        "torchtext-with-the-old-abi",
        [f"install {T11} torchtext==0.18.0"],
        "torchtext",
        error="Could not load this library",
        names=["libtorchtext.so", "ABI", "torch 2.11.0"],
        curable=False,
    ),
    Case(
        "old-nvjitlink",
        [f"install {T6}", "force nvidia-nvjitlink-cu12==12.1.105"],
        "torch",
        error="__nvJitLinkComplete_12_4",
        names=["__nvJitLink", "libcusparse.so.12", "pip install nvidia-nvjitlink-cu12==12.4.127"],
    ),
    Case(
        "old-nvjitlink-on-the-library-path",
        [f"install {T2}", "extra nvidia-nvjitlink-cu12==12.0.140"],
        "torch",
        error="__nvJitLinkAddData_12_1",
        names=["__nvJitLink", "unset LD_LIBRARY_PATH"],
        env={"LD_LIBRARY_PATH": NVJITLINK},
    ),
    Case(
        "old-nvjitlink-preloaded",
        [f"install {T6}", "extra nvidia-nvjitlink-cu12==12.1.105"],
        "torch",
        error="__nvJitLinkComplete_12_4",
        names=["__nvJitLink", "unset LD_PRELOAD"],
        env={"LD_PRELOAD": f"{NVJITLINK}/libnvJitLink.so.12"},
    ),
    Case(
        "old-nccl",
        [f"install {T2}", "force nvidia-nccl-cu12==2.18.1"],
        "torch",
        error="ncclCommRegister",
        names=["ncclComm", "pip install nvidia-nccl-cu12==2.19.3"],
    ),
    Case(
        "no-cusparselt",
        [f"install {T6}", "uninstall nvidia-cusparselt-cu12"],
        "torch",
        error="libcusparseLt.so.0: cannot open",
        names=["libcusparseLt.so.0", "pip install nvidia-cusparselt-cu12==0.6.2"],
    ),
    Case(
        "nccl-overwritten-by-its-twin",
        [f"install {T11}", "force nvidia-nccl-cu12==2.21.5"],
        "torch",
        error="undefined symbol: nccl",
        names=["overwrote", "pip uninstall nvidia-nccl-cu12", "nvidia-nccl-cu13==2.28.9"],
    ),
    Case(
        "cusparselt-deleted-with-its-twin",
        [f"install {T11}", "force nvidia-cusparselt-cu12==0.7.1", "uninstall nvidia-cusparselt-cu12"],
        "torch",
        error="libcusparseLt.so.0: cannot open",
        names=["libcusparseLt.so.0", "--force-reinstall", "nvidia-cusparselt-cu13==0.8.0"],
    ),
    Case(
        "old-libstdcxx-on-the-library-path",
        [f"install {T6} fbgemm-gpu-cpu==1.1.0", "conda-extra libstdcxx-ng=9.5.0"],
        "fbgemm_gpu",
        "import torch, fbgemm_gpu",
        error="GLIBCXX_3.4.29",
        names=["GLIBCXX_3.4.29", "unset LD_LIBRARY_PATH"],
        env={"LD_LIBRARY_PATH": "{extra}/lib"},
    ),
    Case(
        "onnxruntime-over-onnxruntime-gpu",
        ["install onnxruntime-gpu==1.22.0", "force onnxruntime==1.22.0"],
        "onnxruntime",
        PROVIDERS,
        error="['AzureExecutionProvider', 'CPUExecutionProvider']",
        names=["overwrote", "pip uninstall onnxruntime", "onnxruntime-gpu==1.22.0"],
    ),
    Case(
        "old-jax-plugin",
        [f"install {JAX}", "force jax-cuda12-plugin==0.5.3 jax-cuda12-pjrt==0.5.3"],
        "jax",
        JAX_DEVICES,
        error="not compatible with the installed jaxlib",
        names=["jaxlib 0.6.2", "jax-cuda12-plugin==0.6.2"],
    ),
    Case(
        "torch-for-the-cpu",
        ["conda python=3.11 pytorch-cpu=2.6.0"],
        "torch",
        "import torch; torch.zeros(1).cuda()",
        error="Torch not compiled with CUDA enabled",
        names=["no CUDA support", "pytorch-gpu cuda-version=12"],
        severity="warning",
    ),
    Case(
        "cusparselt-twins",  # it imports, and would fail on a GPU
        [f"install {T11}", "force nvidia-cusparselt-cu12==0.7.1"],
        "torch",
        names=["CUDA 12 stands in for one for CUDA 13", "nvidia-cusparselt-cu13==0.8.0"],
    ),
    # From here on, they follow public reports against other packages.
    Case(
        "xformers-for-older-torch",  # facebookresearch/xformers#1241
        [f"install {T6}", "force xformers==0.0.28.post3"],
        "xformers",
        "import xformers.ops",
        error="can't load C++/CUDA extensions",
        names=["torch==2.5.1"],
    ),
    Case(
        "vllm-for-cuda-12",  # vllm-project/vllm#31018
        [f"install {T11}", "force vllm==0.8.5"],
        "vllm",
        "import torch, glob, site; torch.ops.load_library(*glob.glob(site.getsitepackages()[0] + '/vllm/_C.*so'))",
        error="libcudart.so.12: cannot open",
        names=["libcudart.so.12", "torch==2.6.0"],
        curable=False,
    ),
    Case(
        "cudf-without-its-library",  # NVIDIA/cudf#18613
        ["install pylibcudf-cu12==25.4.0", "uninstall libcudf-cu12"],
        "pylibcudf",
        error="libcudf.so: cannot open",
        names=["libcudf.so", "libcudf-cu12==25.4"],
    ),
    Case(
        "cudnn-9-under-torch-for-8",
        [f"install {T2}", "force nvidia-cudnn-cu12==9.1.0.70"],
        "torch",
        error="libcudnn.so.8: cannot open",
        names=["libcudnn.so.8", "pip install nvidia-cudnn-cu12==8.9.2.26"],
    ),
    Case(
        "cublaslt-of-another-release",
        ["install torch==1.13.1 numpy==1.26.4", "conda-extra cudatoolkit=11.2"],
        "torch",
        error="libcublasLt.so.11",
        names=["libcublasLt.so.11", "unset LD_LIBRARY_PATH"],
        env={"LD_LIBRARY_PATH": "{extra}/lib"},
    ),
    Case(
        "cupy-without-cuda",
        ["install cupy-cuda12x==13.4.1"],
        "cupy",
        "from cupy_backends.cuda.libs import nvrtc; nvrtc.getVersion()",
        error="libnvrtc.so.12",
        names=["libnvrtc.so.12", "nvidia-cuda-nvrtc-cu12"],
    ),
    Case(
        "onnxruntime-without-cuda",
        ["install onnxruntime-gpu==1.22.0"],
        "onnxruntime",
        "import onnxruntime as o, onnxruntime.datasets as d;"
        "o.InferenceSession(d.get_example('sigmoid.onnx'), providers=['CUDAExecutionProvider'])",
        error="libcublasLt.so.12: cannot open",
        names=["libcublasLt.so.12", "nvidia-cublas-cu12"],
        curable=False,  # it links, and then crashes for want of a driver
    ),
    Case(
        "torchcodec-without-ffmpeg",
        [f"install {T6} torchcodec==0.2.1"],
        "torchcodec",
        error="Could not load libtorchcodec",
        names=["libav"],
        curable=False,
    ),
    Case(
        "bitsandbytes-older-than-cuda",
        [f"install {T11} bitsandbytes==0.45.5"],
        "bitsandbytes",
        "import torch; torch.cuda.is_available = lambda: True; torch.cuda.get_device_capability = lambda *_: (8, 0);"
        "torch.cuda.device_count = lambda: 1; import bitsandbytes",
        error="libbitsandbytes_cuda130.so",
        names=["libbitsandbytes_cuda130.so", "--upgrade-package bitsandbytes"],
    ),
    Case(
        "flash-attention-for-older-torch",
        ["install torch==2.2.2 numpy==1.26.4", "force vllm-flash-attn==2.6.2"],
        "vllm_flash_attn",
        error="undefined symbol",
        names=["torch==2.4.0", "torch==2.2.2"],
        curable=False,  # no release is for this torch
    ),
    Case(
        "tensorflow-without-cusolver",
        ["install tensorflow[and-cuda]==2.19.0", "uninstall nvidia-cusolver-cu12"],
        "tensorflow",
        "import ctypes as c, tensorflow as tf;"
        "tf = c.CDLL(tf.sysconfig.get_lib() + '/libtensorflow_framework.so.2');"
        "assert tf.cusolverGetVersion(c.byref(c.c_int())) == 0, 'no cuSOLVER'",
        error="AssertionError: no cuSOLVER",
        names=["libcusolver.so.11", "nvidia-cusolver-cu12==11.6.3.83"],
    ),
    Case(
        "jax-without-cufft",
        [f"install {JAX}", "uninstall nvidia-cufft-cu12"],
        "jax",
        "from jax_cuda12_plugin import _versions; _versions.cufft_get_version()",
        error="cuFFT",
        names=["libcufft.so.11", "nvidia-cufft-cu12"],
    ),
    Case(
        "faiss-without-cublas",
        ["install faiss-gpu-cu12==1.11.0", "uninstall nvidia-cublas-cu12"],
        "faiss",
        error="cublas",
        names=["libcublas", "nvidia-cublas-cu12"],
    ),
    Case(
        "torch-older-than-numpy",
        ["install torch==2.2.2 numpy==2.2.6"],
        "torch",
        "import torch; torch.zeros(1).numpy()",
        error="Numpy is not available",
        names=["numpy<2"],
    ),
    Case(
        "diffusers-older-than-the-hub",  # mit-han-lab/distrifuser#24
        [f"install {T2} diffusers==0.27.2 huggingface-hub==0.26.2"],
        "diffusers",
        error="cached_download",
        names=["diffusers 0.27.2", "huggingface-hub 0.26.2", "torch==2.2.2"],
        curable=False,  # the newest diffusers needs a newer torch, and does not say so
    ),
    Case(
        "hub-newer-than-transformers",  # YanWenKun/Hunyuan3D-2-WinPortable#104
        [f"install {T6} transformers==4.57.3 httpx", "force huggingface-hub==1.2.3"],
        "transformers",
        error="huggingface-hub>=0.34.0,<1.0",
        names=["transformers 4.57.3", "downgrades huggingface-hub"],
    ),
    Case(
        "lightning-without-pkg-resources",  # openvinotoolkit/nncf#3903
        [f"install {T6} pytorch-lightning==1.9.5 setuptools==82.0.0"],
        "pytorch_lightning",
        error="No module named 'pkg_resources'",
        names=["setuptools<82"],
    ),
    Case(
        "torchao-newer-than-torch",  # pytorch/ao#1095
        [f"install {T2} torchao==0.13.0 setuptools==75.8.0"],
        "torchao",
        error="warn_once",
        names=["torchao 0.13.0", "torch 2.2.2"],
        curable=False,
    ),
    Case(
        "onnxruntime-for-numpy-1",  # hacksider/Deep-Live-Cam#1108
        ["install onnxruntime-gpu==1.16.3 numpy==2.1.3"],
        "onnxruntime",
        error="_ARRAY_API not found",
        names=["built for NumPy 1", "numpy<2"],
    ),
    Case(
        "ctranslate2-for-cudnn-8",  # m-bain/whisperX#967
        [f"install {T6} ctranslate2==4.4.0 setuptools==75.8.0"],
        "ctranslate2",
        "import torch, ctranslate2 as c; assert c.__version__ != '4.4.0', 'it is for cuDNN 8'",
        error="AssertionError: it is for cuDNN 8",
        names=["libcudnn_ops_infer.so.8", "--upgrade-package ctranslate2"],
    ),
    Case(
        "opencv-deleted-with-its-twin",  # MyNiuuu/MOFA-Video#34
        [
            "install opencv-python-headless==4.10.0.84",
            "force opencv-python==4.10.0.84",
            "uninstall opencv-python",
        ],
        "cv2",
        error="No module named 'cv2'",
        names=["deleted", "opencv-python-headless==4.10.0.84"],
        for_gpus=False,
    ),
    Case(
        "old-torch-on-the-python-path",  # pytorch/vision#9174
        [f"install {T6} torchvision==0.21.0", "extra torch==2.2.2"],
        "torchvision",
        error="Error",
        names=["on PYTHONPATH hides the installed torch 2.6.0", "unset PYTHONPATH"],
        env={"PYTHONPATH": "{extra}"},
    ),
]

HEALTHY = [
    Case(
        "torch-2.6",
        [f"install {T6} torchvision==0.21.0 torchaudio==2.6.0"],
        "torch",
        "import torch, torchvision, torchaudio",
        warned=("triton",),  # it imports setuptools, which it does not require
    ),
    Case(
        "torch-2.11",
        [f"install {T11} torchvision==0.26.0 torchaudio==2.11.0 bitsandbytes==0.51.0"],
        "torch",
        "import torch, torchvision, torchaudio, bitsandbytes",
    ),
    Case("jax", [f"install {JAX}"], "jax"),
    Case("torch-2.2", [f"install {T2}"], "torch", warned=("triton",)),
    # This triton imports setuptools, and does not ask for it.
    Case("vllm", ["install vllm==0.8.5 transformers==4.51.3"], "vllm", warned=("triton",)),
    Case("tensorflow", ["install tensorflow[and-cuda]==2.19.0"], "tensorflow"),
    Case("cudf", ["install cudf-cu12==25.4.0"], "pylibcudf"),
    Case(
        "many-packages",
        [
            f"install {T6} onnxruntime-gpu==1.22.0 faiss-gpu-cu12==1.11.0 xgboost==3.0.2 cupy-cuda12x==13.4.1"
            " ctranslate2==4.6.0 jupyterlab scikit-learn pandas matplotlib opencv-python-headless numba"
        ],
        "torch",
        "import torch, onnxruntime, faiss, xgboost, cupy, ctranslate2, cv2, numba",
        warned=("cupy", "ctranslate2", "onnxruntime"),  # they find NVIDIA's wheels only after `import torch`
    ),
    Case("conda", ["conda python=3.12 cupy=13.6.0 cuda-version=12.9"], "cupy"),
    Case(
        "cuda-13",
        [
            "install torch==2.16.0 torchvision==0.29.2 torchaudio==2.11.1 torchao==0.18.0 torchcodec==1.0.0"
            " bitsandbytes==0.51.0 cupy-cuda13x==14.2.0 onnxruntime-gpu==1.32.0 jax[cuda13]==0.10.2"
        ],
        "torch",
        "import torch, torchvision, torchaudio, torchao, torchcodec, bitsandbytes, cupy, onnxruntime, jax",
        # There is no FFmpeg; torchao's kernels are for 9.0 and later; jax crashes where there is no driver.
        warned=("torchcodec", "torchao", "jax"),
    ),
    Case(
        "other-frameworks",
        ["install warp-lang==1.20.1 taichi==1.7.4 catboost==1.2.10 spconv-cu120==2.3.6 mlx[cuda]==0.32.5"],
        "warp",
        "import warp, taichi, catboost, cumm.tensorview",
    ),
]

# These look broken, and work.
SUSPECT = [
    Case("older-nccl", [f"install {T6}", "force nvidia-nccl-cu12==2.19.3"], "torch"),
    Case("older-cublas", [f"install {T6}", "force nvidia-cublas-cu12==12.1.3.1"], "torch"),
    Case(
        "flash-attention-with-a-broken-pin",
        [f"install {T6}", "force vllm-flash-attn==2.6.2"],
        "vllm_flash_attn",
    ),
    Case(
        "old-nvjitlink-behind-a-preload",
        [f"install {T6}", "extra nvidia-nvjitlink-cu12==12.1.105"],
        "torch",
        env={"LD_LIBRARY_PATH": NVJITLINK},
    ),
]
