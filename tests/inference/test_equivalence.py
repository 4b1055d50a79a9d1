"""The workers vote exactly as `analyze` does, however their messages are ordered."""

import asyncio
import random

import pytest
from msgspec.structs import replace

from livegrain.analysis.recordings import analyze_observations
from livegrain.broker import open_broker
from livegrain.bursts import Burst
from livegrain.faces.detect.detector import FaceDetector
from livegrain.faces.observer import Observer
from livegrain.features.frame import vector_burst
from livegrain.messages import Stamp
from livegrain.models.model import load_model
from livegrain.session.events import Connect
from livegrain.session.record import Session
from livegrain_workers.settings import Settings
from livegrain_workers.storage.sessions import Store
from livegrain_workers.storage.streams import BurstStream
from testbed.footage import clip
from testbed.redis import redis_server
from testbed.server import workers

CLIPS = {"first": "s01/live-01.mp4", "second": "s04/replay-03.mp4"}


async def test_two_lbp_and_two_inference_workers_vote_as_offline(corpus):
    model, detector = load_model(), FaceDetector()
    bundle, rng = model.bundle, random.Random(1)
    capture, rule = bundle.info.capture, bundle.info.rule
    bursts, expected = [], {}
    for name, path in CLIPS.items():
        observer = Observer(capture, detector, Stamp(name))
        seen = [o for f in clip(corpus / path) for o in observer.push(f) if isinstance(o, Burst)]
        seen = [burst for burst in seen if burst.stamp.epoch == seen[-1].stamp.epoch]
        vectors = [vector_burst(b, capture.features) for b in seen]
        expected[name] = analyze_observations(vectors, model).windows
        assert len(expected[name]) >= 4
        bursts += seen
    messages = bursts + rng.choices(bursts, k=len(bursts) // 2)
    rng.shuffle(messages)

    roles = ("lbp", "lbp", "inference", "inference")
    with redis_server() as redis, workers(redis.url, *roles) as processes:
        async with open_broker(redis.url) as broker:
            store, crops = Store(broker, Settings()), BurstStream(broker, "crops", bundle)
            start_s = broker.clock() + 60  # ahead, so that a slow machine drops none as late
            for name in CLIPS:
                await store.create(Session(name, "", rule, broker.clock(), start_s + 600))
                await store.apply(name, Connect(bundle.version, rule))
            for burst in messages:
                stamp = replace(burst.stamp, connection=1, at_s=start_s + burst.stamp.at_s)
                await crops.send(replace(burst, stamp=stamp))
                await asyncio.sleep(0.03)
            for name, offline in expected.items():
                for _ in range(300):
                    if len(await store.votes(name)) >= len(offline):
                        break
                    await asyncio.sleep(0.1)
                votes = sorted(await store.votes(name), key=lambda vote: vote.index)
                assert [(v.index, v.live) for v in votes] == [(v.index, v.live) for v in offline]
                assert [v.score for v in votes] == pytest.approx(
                    [v.score for v in offline], abs=1e-3
                )
        for process in processes:
            assert "livegrain_bursts_total{" in process.api.get("/metrics").text
