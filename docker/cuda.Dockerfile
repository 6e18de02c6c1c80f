# From the repository's root: docker build -f docker/cuda.Dockerfile -t decontext:cuda .
# Every node of a Ray cluster must have the same Python, to the last digit, and the same Ray.
ARG PYTHON_VERSION=3.12.12
FROM python:${PYTHON_VERSION}-slim
ARG RAY_VERSION=2.61.0

# PyTorch sends some products to Triton, which compiles them when they are first needed.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev \
    && rm -rf /var/lib/apt/lists/*

COPY docker/install.sh /tmp/install.sh
COPY pyproject.toml README.md LICENSE NOTICE /src/
COPY decontext /src/decontext
COPY resolvers /src/resolvers
# PyTorch's default build brings its own CUDA 13 libraries, and the container runtime adds the driver.
# For a driver that has only CUDA 12, name another build, such as cu126.
ARG TORCH_BACKEND=
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility
ENV PATH=/opt/decontext/bin:$PATH HF_HOME=/opt/huggingface RAY_USAGE_STATS_ENABLED=0
RUN sh /tmp/install.sh /src /opt/decontext \
    && useradd --create-home --uid 1000 decontext \
    && install --directory --owner decontext /data \
    && chown --recursive decontext /opt/huggingface

USER 1000
WORKDIR /data
# No entry point, so that the image can also run `ray start`.
CMD ["decontext", "--help"]
