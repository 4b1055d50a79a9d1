ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
ENV PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY pyproject.toml requirements.lock ./
COPY scripts/install-requirements scripts/
RUN python -m venv /opt/livegrain \
    && scripts/install-requirements /opt/livegrain/bin/python \
    && rm -rf /opt/livegrain/lib/python*/site-packages/torch/include \
              /opt/livegrain/lib/python*/site-packages/torch/test
COPY README.md LICENSE ./
COPY pipeline pipeline
COPY workers workers
RUN /opt/livegrain/bin/pip install --no-deps .

FROM ${BASE}
COPY --from=build /opt/livegrain /opt/livegrain
ENV PATH=/opt/livegrain/bin:$PATH HF_HOME=/opt/models
# `--build-arg PREPARE=--matcher` adds the face matcher.
ARG PREPARE=
RUN livegrain prepare ${PREPARE}
# A container downloads nothing, and writes only to /tmp.
ENV HF_HUB_OFFLINE=1 HOME=/tmp LIVEGRAIN_HOST=0.0.0.0 LIVEGRAIN_UDP_PORT=40000
USER 10001:10001
EXPOSE 8000 40000/udp
ENTRYPOINT ["livegrain"]
CMD ["serve"]
