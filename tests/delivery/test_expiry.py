from livegrain.broker import open_broker
from livegrain.session.events import Connect
from livegrain.session.record import Session
from livegrain.session.votes import VoteRule
from livegrain_workers.delivery.expiry import visit_due_sessions
from livegrain_workers.settings import Settings
from livegrain_workers.storage.sessions import Store


async def test_sessions_with_no_video_do_not_keep_one_with_video_waiting():
    async with open_broker() as broker:
        store, now_s = Store(broker, Settings()), [1000.0]
        broker.clock = lambda: now_s[0]
        for number in range(1000):
            await store.create(Session(str(number), "m", VoteRule(), 1000, 5000))
        await visit_due_sessions(store)
        await store.apply("999", Connect("m", VoteRule()))
        visited, apply = [], store.apply
        store.apply = lambda id_, *events: (visited.append(id_), apply(id_, *events))[1]
        for _ in range(13):
            now_s[0] += 0.25
            await visit_due_sessions(store)
        assert set(visited) == {"999"}
        assert [change.state async for change in store.changes("999")][-1] == "stale"
