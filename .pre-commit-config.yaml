# The quick part of `make lint`, with the tools that pyproject.toml pins. `make hooks` installs them.
repos:
  - repo: local
    hooks:
      - id: clang-format
        name: clang-format
        language: system
        entry: build/venv/bin/clang-format -i
        files: \.(cpp|hpp|c|h|cu)$
      - id: ruff-check
        name: ruff check
        language: system
        entry: build/venv/bin/ruff check --fix
        types_or: [python, pyi]
      - id: ruff-format
        name: ruff format
        language: system
        entry: build/venv/bin/ruff format
        types_or: [python, pyi]
      - id: mypy
        name: mypy
        language: system
        entry: build/venv/bin/mypy
        files: ^(python/gpudibs|scripts)/.*\.pyi?$
        pass_filenames: false
