"""Ten more environments made again from public reports, held out from the design of `check`.

A model searched public issue threads for twenty well-known errors, without looking at what gpudibs can
diagnose. It kept the ten that recurred most among the first twelve results of each search, leaving out
faults that the other lists have and those that do not show on the test machine (Linux x86-64, Python 3.11,
no GPU). The counts are small, so the ranking is rough. The cures were not run.
"""

from environments.reported import Reported

T6 = "torch==2.6.0 numpy==1.26.4"

BROKEN = [
    Reported(
        "lightning-older-than-torchmetrics",
        [
            f"install {T6} torchmetrics==1.0.0 tensorboard==2.19.0 protobuf==5.29.5 setuptools==75.8.0"
            " pydeprecate==0.3.2 pyyaml tqdm fsspec[http]",
            "force pytorch-lightning==1.7.7",  # uv rejects its requirement "torch>=1.9.*"
        ],
        "pytorch_lightning",
        error="cannot import name '_compare_version'",
        cause=["pytorch-lightning", "torchmetrics"],
        cure="install torchmetrics==0.11.4",
        report="https://github.com/JiawangBian/sc_depth_pl/issues/79",
    ),
    Reported(
        "tensorflow-newer-than-protobuf",
        [
            "install tensorflow-cpu==2.14.0 ml-dtypes==0.2.0 protobuf==4.25.8 numpy==1.26.4",
            "force protobuf==3.19.6",
        ],
        "tensorflow",
        error="cannot import name 'builder' from 'google.protobuf.internal'",
        cause=["tensorflow", "protobuf"],
        cure="install protobuf==3.20.3",
        report="https://github.com/nicknochnack/ImageClassification/issues/3",
    ),
    Reported(
        "librosa-older-than-numpy",
        [
            "install librosa==0.8.1 numpy==1.26.4 numba==0.61.2 resampy==0.4.3 scipy==1.15.3"
            " scikit-learn==1.6.1 setuptools==75.8.0"
        ],
        "librosa",
        error="module 'numpy' has no attribute 'complex'",
        cause=["librosa", "numpy"],
        cure="install librosa==0.9.2",
        report="https://github.com/tsurumeso/vocal-remover/issues/134",
    ),
    Reported(
        "peft-older-than-transformers",
        [f"install {T6} peft==0.17.1 transformers==5.1.0 accelerate==1.6.0 huggingface-hub==1.4.1"],
        "peft",
        error="cannot import name 'HybridCache'",
        cause=["peft", "transformers"],
        cure="install peft>=0.18.0",
        report="https://github.com/zai-org/GLM-Image/issues/3",
    ),
    Reported(
        "imblearn-older-than-scikit-learn",
        ["install imbalanced-learn==0.10.1 scikit-learn==1.3.0 scipy==1.13.1 numpy==1.26.4"],
        "imblearn",
        error="cannot import name '_MissingValues'",
        cause=["imbalanced-learn", "scikit-learn"],
        cure="install imbalanced-learn==0.11.0",
        report="https://github.com/scikit-learn-contrib/imbalanced-learn/issues/995",
    ),
    Reported(
        "jax-older-than-scipy",
        ["install jax==0.4.23 jaxlib==0.4.23 ml-dtypes==0.2.0 scipy==1.13.1 numpy==1.26.4"],
        "jax.scipy.linalg",
        error="module 'scipy.linalg' has no attribute 'tril'",
        cause=["jax", "scipy"],
        cure="install scipy<1.13",
        report="https://github.com/jax-ml/jax/issues/20965",
    ),
    Reported(
        "moviepy-2-for-code-of-1",
        ["install moviepy==2.2.1 numpy==2.2.6"],
        "moviepy.editor",
        error="No module named 'moviepy.editor'",
        cause=["moviepy"],
        cure="install moviepy==1.0.3",
        report="https://github.com/smthemex/ComfyUI_EchoMimic/issues/76",
    ),
    # From here on, the import succeeds and the first use fails.
    Reported(
        "tensorflow-2-for-code-of-1",
        ["install tensorflow-cpu==2.20.0 keras==3.11.3 protobuf==5.29.5 numpy==2.2.6"],
        "tensorflow",
        "import tensorflow as tf; tf.contrib.training.HParams",
        error="module 'tensorflow' has no attribute 'contrib'",
        cause=["tensorflow"],
        cure="python3.7 -m pip install tensorflow==1.15.0",  # no release 1 runs on Python 3.11
        report="https://github.com/lturing/tacotronv2_wavernn_chinese/issues/36",
    ),
    Reported(
        "xgboost-older-than-scikit-learn",
        ["install xgboost==2.1.3 scikit-learn==1.6.1 nvidia-nccl-cu12==2.21.5 scipy==1.15.3 numpy==2.2.6"],
        "xgboost",
        "import xgboost; from sklearn.model_selection import GridSearchCV;"
        "GridSearchCV(xgboost.XGBClassifier(), {'max_depth': [2]}).fit([[0], [1]] * 5, [0, 1] * 5)",
        error="'super' object has no attribute '__sklearn_tags__'",
        cause=["xgboost", "scikit-learn"],
        cure="install xgboost>=2.1.4",
        report="https://github.com/dmlc/xgboost/issues/11163",
    ),
    Reported(
        "datasets-older-than-fsspec",
        [
            "install datasets==2.14.4 fsspec==2025.3.0 pyarrow==19.0.1 pandas==2.2.3 numpy==1.26.4"
            " huggingface-hub==0.30.2"
        ],
        "datasets",
        # A local folder stands in for a data set on the Hub.
        "import datasets, os; os.makedirs('rows', exist_ok=True);"
        "print('a\\n1', file=open('rows/train.csv', 'w'), flush=True); datasets.load_dataset('./rows')",
        error="Invalid pattern: '**' can only be an entire path component",
        cause=["datasets", "fsspec"],
        cure="install --upgrade datasets",
        report="https://github.com/googlecolab/colabtools/issues/5341",
    ),
]
