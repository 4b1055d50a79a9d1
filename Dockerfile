ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
ENV PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY pyproject.toml requirements.lock ./
COPY scripts/install-requirements scripts/trim-to-serving scripts/
# `--build-arg TRAINING=1` keeps PyTorch and the rest of what the training commands need.
ARG TRAINING=
RUN python -m venv /opt/livegrain \
    && if [ -n "$TRAINING" ]; then scripts/install-requirements /opt/livegrain/bin/python; \
    else /opt/livegrain/bin/pip install --no-deps --requirement requirements.lock; fi
COPY README.md LICENSE ./
COPY pipeline pipeline
COPY workers workers
RUN /opt/livegrain/bin/pip install --no-deps . \
    && if [ -z "$TRAINING" ]; then scripts/trim-to-serving /opt/livegrain; fi

FROM ${BASE}
COPY --from=build /opt/livegrain /opt/livegrain
ENV PATH=/opt/livegrain/bin:$PATH HF_HOME=/opt/models
# With `--build-arg PREPARE=--matcher`, the build fails if the face matcher cannot be downloaded.
ARG PREPARE=
# This also writes the bytecode of what a server imports, and proves that it all loads.
RUN livegrain prepare ${PREPARE} \
    && python -c "import livegrain_workers.process.node, livegrain_workers.api.app" \
    && python -c "from livegrain.faces.detect.detector import FaceDetector; FaceDetector()"
# A container downloads nothing, and writes only to /tmp.
ENV HF_HUB_OFFLINE=1 HOME=/tmp LIVEGRAIN_HOST=0.0.0.0 LIVEGRAIN_UDP_PORT=40000
USER 10001:10001
EXPOSE 8000 40000/udp
ENTRYPOINT ["livegrain"]
CMD ["serve"]
