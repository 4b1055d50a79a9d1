ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
ENV PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY pyproject.toml requirements.lock ./
COPY scripts/install-requirements scripts/
RUN python -m venv /opt/livegrain \
    && scripts/install-requirements /opt/livegrain/bin/python
COPY README.md LICENSE ./
COPY pipeline pipeline
COPY workers workers
# The libraries' tests, headers and bytecode are over a quarter of their size.
RUN /opt/livegrain/bin/pip install --no-deps . \
    && cd /opt/livegrain/lib/python*/site-packages \
    && rm -rf torch/include torch/test onnx/backend/test pip \
    && find torch/bin -type f ! -name torch_shm_manager -delete \
    && find . -type d \( -name tests -o -name __pycache__ \) -prune -exec rm -rf {} +

FROM ${BASE}
COPY --from=build /opt/livegrain /opt/livegrain
ENV PATH=/opt/livegrain/bin:$PATH HF_HOME=/opt/models
# `--build-arg PREPARE=--matcher` adds the face matcher.
ARG PREPARE=
# This also writes the bytecode of what a server imports, and proves that it all loads.
RUN livegrain prepare ${PREPARE} \
    && python -c "import livegrain_workers.node, livegrain_workers.api.app"
# A container downloads nothing, and writes only to /tmp.
ENV HF_HUB_OFFLINE=1 HOME=/tmp LIVEGRAIN_HOST=0.0.0.0 LIVEGRAIN_UDP_PORT=40000
USER 10001:10001
EXPOSE 8000 40000/udp
ENTRYPOINT ["livegrain"]
CMD ["serve"]
