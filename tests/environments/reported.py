"""Environments made again from public reports, with ordinary healthy stacks to set against them.

A model chose the faults by how often they recur in searches of public issue threads, without looking at what
gpudibs can diagnose. It kept those that show on Linux x86-64 and Python 3.11 with no GPU.
"""

from dataclasses import dataclass, field

T2 = "torch==2.2.2 numpy==1.26.4"
T6 = "torch==2.6.0 numpy==1.26.4"
T16 = "torch==2.16.0 numpy==2.2.6"
TF = "tensorflow-cpu==2.20.0 keras==3.11.3 numpy==2.2.6"
HUB = "huggingface-hub==0.30.2"
TRANSFORMERS = f"transformers==4.51.3 {HUB}"
DATASETS = f"datasets==3.5.0 pyarrow==19.0.1 pandas==2.2.3 {HUB}"


@dataclass(frozen=True)
class Reported:
    name: str
    steps: list[str]  # as in catalogue.py
    package: str  # what a user would pass to `gpudibs check`
    trial: str = ""  # Python code that shows the fault; by default it imports the package
    error: str = ""  # a piece of what the trial prints if the environment is broken
    cause: list[str] = field(default_factory=list)  # what any true explanation must name, in lower case
    cure: str = ""  # the usual fix, for the record: pip's arguments, or a shell step
    report: str = ""
    env: dict[str, str] = field(default_factory=dict)  # {extra} stands for the extra folder
    files: dict[str, str] = field(default_factory=dict)  # to write into the current folder


BROKEN = [
    Reported(
        "pandas-under-numpy-2",
        ["install pandas==2.0.3 numpy==2.2.6"],
        "pandas",
        error="numpy.dtype size changed",
        cause=["pandas", "numpy"],
        cure="install numpy==1.26.4",
        report="https://github.com/rubenIng93/mmwave-decoder/issues/4",
    ),
    Reported(
        "opencv-under-numpy-2",
        ["install opencv-python-headless==4.6.0.66 numpy==2.2.6"],
        "cv2",
        error="numpy.core.multiarray failed to import",
        cause=["opencv-python-headless", "numpy"],
        cure="install --upgrade opencv-python-headless",
        report="https://github.com/replicate/cog-svd/issues/10",
    ),
    Reported(
        "tensorflow-under-numpy-2",
        ["install tensorflow-cpu==2.14.0 ml-dtypes==0.2.0 protobuf==4.25.8 numpy==2.2.6"],
        "tensorflow",
        error="_ARRAY_API not found",
        cause=["tensorflow", "numpy"],
        cure="install numpy<2",
        report="https://github.com/CameronBodine/PINGMapper/issues/123",
    ),
    Reported(
        "imgaug-under-numpy-2",
        [
            "install numpy==2.2.6 scipy==1.15.3 scikit-image==0.25.2 opencv-python-headless==4.12.0.88"
            " matplotlib==3.10.3 shapely==2.1.1 six==1.17.0",
            "force imgaug==0.4.0",  # it asks for opencv-python, which needs the system's libGL
        ],
        "imgaug",
        error="`np.sctypes` was removed",
        cause=["imgaug", "numpy"],
        cure="install numpy<2",
        report="https://github.com/aleju/imgaug/issues/855",
    ),
    Reported(
        "numba-older-than-numpy",
        ["install numba==0.61.0 numpy==2.1.3", "force numpy==2.2.6"],
        "numba",
        error="Numba needs NumPy 2.1 or less",
        cause=["numba", "numpy"],
        cure="install numpy>=1.20.0,<2.1",
        report="https://github.com/KytraScript/ComfyUI_MatAnyone_Kytra/issues/3",
    ),
    Reported(
        "gensim-older-than-scipy",
        ["install gensim==4.3.2 scipy==1.13.1 numpy==1.26.4"],
        "gensim",
        error="cannot import name 'triu'",
        cause=["gensim", "scipy"],
        cure="install scipy<1.13",
        report="https://github.com/bmabey/pyLDAvis/issues/268",
    ),
    Reported(
        "old-opencv-over-its-twin",
        ["install opencv-python==4.9.0.80 numpy==1.26.4", "install opencv-python-headless==4.5.5.64"],
        "cv2",
        error="module 'cv2.gapi.wip.draw' has no attribute 'Text'",
        cause=["opencv-python", "opencv-python-headless"],
        cure="install opencv-python-headless==4.9.0.80",
        report="https://github.com/Fannovel16/comfyui_controlnet_aux/issues/88",
    ),
    Reported(
        "basicsr-older-than-torchvision",  # pure Python, but its build fetches the newest torch
        [f"install {T6} torchvision==0.21.0 basicsr==1.4.2 opencv-python==4.11.0.86 scipy==1.15.3"],
        "basicsr.archs.rrdbnet_arch",
        error="No module named 'torchvision.transforms.functional_tensor'",
        cause=["basicsr", "torchvision"],
        cure="install torchvision==0.16.2",
        report="https://github.com/xinntao/Real-ESRGAN/issues/777",
    ),
    Reported(
        "timm-older-than-torch",
        [f"install {T6} torchvision==0.21.0 timm==0.3.2"],
        "timm",
        error="No module named 'torch._six'",
        cause=["timm", "torch"],
        cure="install timm==0.4.12",
        report="https://github.com/qubvel-org/segmentation_models.pytorch/issues/424",
    ),
    Reported(
        "torch-newer-than-typing-extensions",
        [f"install {T6}", "force typing-extensions==4.8.0"],
        "torch",
        error="cannot import name 'TypeIs'",
        cause=["torch", "typing-extensions"],
        cure="install --upgrade typing-extensions",
        report="https://github.com/ostris/ai-toolkit/issues/262",
    ),
    Reported(
        "lightning-2-for-code-of-1",
        [f"install {T6} pytorch-lightning==2.5.1 torchmetrics==1.7.1"],
        "pytorch_lightning.utilities.distributed",
        error="No module named 'pytorch_lightning.utilities.distributed'",
        cause=["pytorch-lightning"],
        cure="install pytorch-lightning==1.7.7",
        report="https://github.com/googlecolab/colabtools/issues/3728",
    ),
    Reported(
        "speechbrain-older-than-torchaudio",
        [f"install {T16} torchaudio==2.11.1 speechbrain==1.0.3 scipy==1.15.3 {HUB}"],
        "speechbrain",
        error="has no attribute 'list_audio_backends'",
        cause=["speechbrain", "torchaudio"],
        cure="install --upgrade speechbrain",
        report="https://github.com/speechbrain/speechbrain/pull/2988",
    ),
    Reported(
        "mmdet-older-than-mmcv",
        [
            "install mmdet==3.3.0 mmcv-lite==2.2.0 mmengine==0.10.7 opencv-python==4.11.0.86"
            f" scipy==1.15.3 {T6}"
        ],
        "mmdet",
        error="MMCV==2.2.0 is used but incompatible",
        cause=["mmdet", "mmcv"],
        cure="install mmcv-lite==2.1.0",
        report="https://github.com/open-mmlab/mmdetection/issues/12312",
    ),
    Reported(
        "deepspeed-under-pydantic-2",
        [f"install {T2} deepspeed==0.9.5 setuptools==69.5.1", "install pydantic==2.7.4"],
        "deepspeed",
        error="'FieldInfo' object has no attribute 'required'",
        cause=["deepspeed", "pydantic"],
        cure="install pydantic>=1.10,<2.0",
        report="https://github.com/NousResearch/Obsidian/pull/16",
    ),
    Reported(
        "peft-newer-than-transformers",
        [f"install {T6} peft==0.14.0 transformers==4.37.2 accelerate==0.21.0 {HUB}"],
        "peft",
        error="cannot import name 'EncoderDecoderCache'",
        cause=["peft", "transformers"],
        cure="install peft==0.13.2",
        report="https://github.com/haotian-liu/LLaVA/issues/1794",
    ),
    Reported(
        "peft-newer-than-accelerate",
        [f"install {T6} peft==0.15.2 accelerate==0.31.0 {TRANSFORMERS}"],
        "peft",
        error="cannot import name 'clear_device_cache'",
        cause=["peft", "accelerate"],
        cure="install peft==0.14.0",
        report="https://github.com/nullquant/ComfyUI-BrushNet/issues/183",
    ),
    Reported(
        "accelerate-newer-than-the-hub",
        [f"install {T6} accelerate==0.32.1 huggingface-hub==0.20.3"],
        "accelerate",
        error="cannot import name 'split_torch_state_dict_into_shards'",
        cause=["accelerate", "huggingface-hub"],
        cure="install --upgrade huggingface-hub",
        report="https://github.com/TencentARC/InstantMesh/issues/116",
    ),
    Reported(
        "gradio-older-than-the-hub",
        ["install gradio==4.44.1 huggingface-hub==1.2.3 requests==2.32.3"],
        "gradio",
        error="cannot import name 'HfFolder'",
        cause=["gradio", "huggingface-hub"],
        cure="install huggingface-hub<1",
        report="https://github.com/Zeyi-Lin/HivisionIDPhotos/issues/281",
    ),
    Reported(
        "datasets-older-than-pyarrow",
        [f"install datasets==2.14.5 pyarrow==21.0.0 pandas==2.2.3 numpy==1.26.4 {HUB}"],
        "datasets",
        error="has no attribute 'PyExtensionType'",
        cause=["datasets", "pyarrow"],
        cure="install pyarrow<21.0.0",
        report="https://github.com/stochasticai/xTuring/pull/292",
    ),
    Reported(
        "datasets-behind-a-local-file",
        [f"install {DATASETS} numpy==2.2.6"],
        "datasets",
        "from datasets import load_dataset",
        error="cannot import name 'load_dataset'",
        cause=["datasets.py"],
        cure="mv datasets.py my_datasets.py",
        report="https://github.com/huggingface/transformers/pull/7456",
        files={"datasets.py": "class CocoDataset:\n    pass\n"},
    ),
    Reported(
        "diffusers-newer-than-torch",
        [f"install {T2} diffusers==0.35.1 huggingface-hub==0.34.4"],
        "diffusers",
        "from diffusers import AutoencoderKL",
        error="module 'torch.library' has no attribute 'custom_op'",
        cause=["diffusers", "torch"],
        cure="install --upgrade torch",
        report="https://github.com/huggingface/diffusers/issues/12195",
    ),
    Reported(
        "diffusers-older-than-jax",
        [
            "install diffusers==0.19.3 huggingface-hub==0.25.2 jax==0.4.26 jaxlib==0.4.26 flax==0.8.2"
            " optax==0.2.2 chex==0.1.86 orbax-checkpoint==0.4.4 scipy==1.13.1 numpy==1.26.4"
        ],
        "diffusers",
        error="module 'jax.random' has no attribute 'KeyArray'",
        cause=["diffusers", "jax"],
        cure="install jax==0.4.23 jaxlib==0.4.23",
        report="https://github.com/real-stanford/diffusion_policy/issues/105",
    ),
    Reported(
        "jaxlib-newer-than-jax",
        ["install jax==0.4.25 jaxlib==0.4.26 scipy==1.13.1 numpy==1.26.4"],
        "jax",
        error="is newer than and incompatible with jax version",
        cause=["jax", "jaxlib"],
        cure="install jaxlib==0.4.25",
        report="https://github.com/xai-org/grok-1/pull/315",
    ),
    Reported(
        "tensorboardx-older-than-protobuf",
        ["install tensorboardx==2.5 protobuf==4.25.8 numpy==1.26.4"],
        "tensorboardX",
        error="Descriptors cannot be created directly",
        cause=["tensorboardx", "protobuf"],
        cure="install protobuf==3.20.*",
        report="https://github.com/lanpa/tensorboardX/issues/663",
    ),
    Reported(
        "transformers-under-keras-3",
        [f"install {TF} protobuf==5.29.5 torch==2.6.0 accelerate==1.6.0 {TRANSFORMERS}"],
        "transformers",
        "from transformers import Trainer",
        error="Keras 3, but this is not yet supported in Transformers",
        cause=["transformers", "keras"],
        cure="install tf-keras",
        report="https://github.com/huggingface/transformers/issues/36410",
    ),
    Reported(
        "addons-under-keras-3",
        [f"install {TF} protobuf==5.29.5 tensorflow-addons==0.23.0"],
        "tensorflow_addons",
        error="No module named 'keras.src.engine'",
        cause=["tensorflow-addons", "keras"],
        cure="install tensorflow-cpu==2.12 keras==2.12 tensorflow-addons==0.21.0",
        report="https://github.com/faustomorales/vit-keras/issues/44",
    ),
    Reported(
        "hydra-older-than-python",
        ["install hydra-core==1.2.0 omegaconf==2.2.3"],
        "hydra",
        error="is not allowed: use default_factory",
        cause=["hydra-core", "python"],
        cure="install --upgrade hydra-core",
        report="https://github.com/NVIDIA-NeMo/Speech/issues/7166",
    ),
    # From here on, the import succeeds and the first use fails.
    Reported(
        "trainer-without-accelerate",
        [f"install {T6} {TRANSFORMERS}"],
        "transformers",
        "from transformers import TrainingArguments; TrainingArguments('out')",
        error="Using the `Trainer` with `PyTorch` requires `accelerate",
        cause=["accelerate"],
        cure="install accelerate",
        report="https://github.com/huggingface/course/issues/644",
    ),
    Reported(
        "easyocr-under-pillow-10",
        [
            f"install {T6} torchvision==0.21.0 easyocr==1.7.0 pillow==10.4.0 python-bidi==0.4.2"
            " opencv-python-headless==4.11.0.86 scipy==1.15.3 scikit-image==0.25.2"
        ],
        "easyocr",
        # The step of readtext that fails; it needs no weights.
        "import easyocr.utils as u, numpy as n;"
        "u.get_image_list([[0, 64, 0, 32]], [], n.zeros((32, 64), 'uint8'))",
        error="has no attribute 'ANTIALIAS'",
        cause=["easyocr", "pillow"],
        cure="install pillow==9.5.0",
        report="https://github.com/JaidedAI/EasyOCR/issues/1077",
    ),
    Reported(
        "the-other-whisper",
        ["install whisper==1.1.10"],
        "whisper",
        "import whisper; whisper.load_model",
        error="has no attribute 'load_model'",
        cause=["openai-whisper"],
        cure="pip uninstall -y whisper && pip install openai-whisper",
        report="https://github.com/wheeler01/Linux-Dictation-Project/issues/1",
    ),
]

HEALTHY = [
    Reported(
        "fine-tuning",  # with no GPU, bitsandbytes says that it was compiled without GPU support
        [
            f"install {T6} {TRANSFORMERS} {DATASETS} peft==0.15.2 accelerate==1.6.0 trl==0.17.0"
            " bitsandbytes==0.45.5 setuptools==75.8.0"
        ],
        "peft",
        "import torch, transformers, accelerate, datasets, bitsandbytes, peft; from trl import SFTTrainer",
    ),
    Reported(
        "diffusion",
        [
            f"install {T6} torchvision==0.21.0 {TRANSFORMERS} diffusers==0.33.1 accelerate==1.6.0"
            " xformers==0.0.29.post3"
        ],
        "diffusers",
        "import torch, transformers, xformers.ops; from diffusers import StableDiffusionPipeline",
    ),
    Reported(
        "embeddings",
        [
            f"install {T16} sentence-transformers==5.2.2 transformers==5.1.0 huggingface-hub==1.4.1"
            " faiss-cpu==1.11.0 scikit-learn==1.6.1 scipy==1.15.3"
        ],
        "sentence_transformers",
        "import torch, transformers, sentence_transformers, faiss",
    ),
    Reported(
        "lightning-and-timm",
        [
            f"install {T6} torchvision==0.21.0 pytorch-lightning==2.5.1 torchmetrics==1.7.1 timm==1.0.15"
            f" tensorboard==2.19.0 protobuf==5.29.5 setuptools==80.9.0 scipy==1.15.3 {HUB}"
        ],
        "pytorch_lightning",
        "import pytorch_lightning, timm, torchmetrics, torch.utils.tensorboard",
    ),
    Reported(
        "deepspeed-with-no-gpu",  # here a bare import fails: triton finds "0 active drivers"
        [f"install {T6} deepspeed==0.16.3 pydantic==2.10.6 setuptools==75.8.0"],
        "deepspeed",
        # The mock stands in for the GPU.
        "import torch, triton, unittest.mock as m; triton.runtime.driver.set_active(m.Mock());"
        "import deepspeed",
        report="https://github.com/deepspeedai/DeepSpeed/issues/7028",
    ),
    Reported(
        "keras-with-protobuf-warnings",  # each generated module warns that it is older than protobuf
        [f"install {TF} protobuf==6.31.1 pandas==2.2.3 matplotlib==3.10.3"],
        "tensorflow",
        "import tensorflow, keras, pandas, matplotlib",
        report="https://github.com/tensorflow/tensorflow/issues/98980",
    ),
    Reported(
        "flax-and-optax",
        [
            "install jax==0.6.2 jaxlib==0.6.2 flax==0.10.6 optax==0.2.5 chex==0.1.89"
            " orbax-checkpoint==0.11.16 numpy==2.2.6 scipy==1.15.3"
        ],
        "flax",
        "import jax, flax.linen, optax, orbax.checkpoint",
    ),
    Reported(
        "two-opencvs-and-a-broken-pin",  # both own cv2, and both ask for numpy 2
        [
            "install opencv-python==4.12.0.88 onnxruntime==1.22.0 onnx==1.18.0 numpy==2.2.6",
            "install opencv-python-headless==4.12.0.88",
            "force numpy==1.26.4",
        ],
        "cv2",
        "import cv2, onnx, onnxruntime, numpy; cv2.resize(numpy.zeros((4, 4), 'uint8'), (2, 2))",
    ),
    Reported(
        "speech-demo",  # ctranslate2 tries torch and transformers, which are absent
        [
            "install faster-whisper==1.1.1 ctranslate2==4.6.0 onnxruntime==1.22.0 librosa==0.11.0"
            f" numba==0.61.2 gradio==5.29.0 setuptools==80.9.0 numpy==2.2.6 scipy==1.15.3 {HUB}"
        ],
        "faster_whisper",
        "import faster_whisper, librosa, gradio",
    ),
    Reported(
        "boosted-trees",  # lightgbm tries several packages that are absent
        [
            "install scikit-learn==1.6.1 xgboost==3.0.2 lightgbm==4.6.0 pandas==2.2.3 matplotlib==3.10.3"
            " numpy==2.2.6 scipy==1.15.3"
        ],
        "xgboost",
        "import sklearn, xgboost, lightgbm, pandas, matplotlib",
    ),
]
