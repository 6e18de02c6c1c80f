# From the repository's root: docker build -f docker/cpu.Dockerfile -t decontext .
# Every node of a Ray cluster must have the same Python, to the last digit, and the same Ray.
ARG PYTHON_VERSION=3.12.12
FROM python:${PYTHON_VERSION}-slim
ARG RAY_VERSION=2.61.0

COPY docker/install.sh /tmp/install.sh
COPY pyproject.toml README.md LICENSE NOTICE /src/
COPY decontext /src/decontext
COPY resolvers /src/resolvers
# PyTorch's default build would bring gigabytes of CUDA libraries.
ARG TORCH_BACKEND=cpu
ENV PATH=/opt/decontext/bin:$PATH HF_HOME=/opt/huggingface RAY_USAGE_STATS_ENABLED=0
RUN sh /tmp/install.sh /src /opt/decontext \
    && useradd --create-home --uid 1000 decontext \
    && install --directory --owner decontext /data \
    && chown --recursive decontext /opt/huggingface

USER 1000
WORKDIR /data
# No entry point, so that the image can also run `ray start`.
CMD ["decontext", "--help"]
