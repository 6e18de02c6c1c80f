# From the repository's root: docker build -f docker/cpu.Dockerfile -t decontext .
FROM python:3.12-slim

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
