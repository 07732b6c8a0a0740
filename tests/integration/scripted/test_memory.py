"""Every byte held is charged. Short of room, a client waits, and the one in the way pays."""

import contextlib
import socket
import struct

import pytest

from harness import messages
from harness.messages import Api, raw_request, request
from harness.scripted_cluster import TOPIC, Topic
from harness.specimens import (
    KIB,
    MIB,
    TIERED,
    TIERING,
    TIERING_WITHOUT_LOOK_UPS,
    create,
    echo,
    echoed,
    opening,
    resource,
    topic,
)
from harness.waiting import in_background
from harness.wire import flood

DENY = {"auto.create.topics.mode": "deny"}


def many_topics(count: int, prefix: bytes = b"t") -> bytes:
    """A CreateTopics v4, made without the encoder, which would take seconds."""
    names = (prefix + b"%07d" % n for n in range(count))
    items = b"".join(struct.pack(">h", len(name)) + name + b"\xff" * 6 + bytes(8) for name in names)
    return raw_request(Api.CreateTopics, 4, struct.pack(">i", count) + items + bytes(5))


NO_RESULTS = messages.response(Api.CreateTopics, 4, topics=[])


@pytest.mark.footprint
@pytest.mark.parametrize("keys", [100_000, 900_000])
def test_many_coordinators_are_rewritten_or_refused_within_the_budget(start, both_ends, keys):
    proxy = start()
    client, upstream = both_ends(proxy)
    at_rest = proxy.memory()

    def reply_with(host: bytes, port: int) -> bytes:
        count = bytes(byte | 128 for byte in ((keys + 1) % 128, (keys + 1) >> 7 & 127))
        entry = b"\2k" + bytes(4) + bytes([len(host) + 1]) + host + port.to_bytes(4) + bytes(4)
        return messages.raw_response(
            bytes(5) + count + bytes([(keys + 1) >> 14]) + entry * keys + b"\0"
        )

    client.send(raw_request(Api.FindCoordinator, 4, bytes(2 * keys)))
    upstream.read_frame()
    in_background(upstream.send, reply_with(b"broker.test", 9092))
    if keys == 100_000:
        identical = client.read_frame() == reply_with(b"127.0.0.1", proxy.broker_port(0))
        assert identical
    else:
        assert client.read_to_end() == b""
        proxy.wait_log("FindCoordinator request needs more than")
    assert proxy.memory("VmHWM") - at_rest < 64 * MIB


@pytest.mark.footprint
def test_the_facts_of_ten_thousand_topics_stay_inside_a_small_budget(start, connect, broker):
    configs = [{"name": f"a.rather.long.key.{n}", "value": "604800000"} for n in range(39)]
    configs.append({"name": "remote.storage.enable", "value": "true", "config_source": 1})
    result = {"resource_type": TOPIC, "resource_name": "t00000", "configs": configs}
    described = messages.response(Api.DescribeConfigs, 1, results=[result])[16:]

    def describe(seen):
        names = [item.resource_name.encode() for item in seen.body.resources]
        results = b"".join(described.replace(b"t00000", name) for name in names)
        return messages.raw_response(
            struct.pack(">ii", 0, len(names)) + results, seen.correlation_id
        )

    broker.versions[Api.DescribeConfigs] = (1, 1)
    broker.hooks[Api.DescribeConfigs] = describe
    broker.hooks[Api.AlterConfigs] = lambda _: {"responses": []}
    budget = {"collected.total.max.bytes": 16 * MIB, "audit.queue.max.bytes": MIB}
    proxy = start(TIERING_WITHOUT_LOOK_UPS | budget)
    at_rest = proxy.memory()
    items = [resource(f"t{n:05}", ("segment.ms", "3600000")) for n in range(10_000)]

    connect(proxy).call(Api.AlterConfigs, 1, resources=items)
    assert broker.requests[-1].frame.count(b"remote.storage.enable") == 10_000
    assert proxy.memory("VmHWM") - at_rest < 18 * MIB


def test_a_broker_that_pauses_costs_no_client_its_connection(start, connect, broker, add_broker):
    add_broker(1)
    proxy = start(DENY | {"collected.total.max.bytes": 2 * MIB})
    healthy = connect(proxy, 1)
    healthy.ping()
    release, answer = broker.stall(Api.Metadata), messages.response(Api.Metadata, 12)
    stall = broker.hooks[Api.Metadata]
    broker.hooks[Api.Metadata] = lambda seen: stall(seen) or answer
    refresh = request(Api.Metadata, 12, topics=[{"name": f"topic-{n}"} for n in range(2000)])

    clients = [connect(proxy, 0, preamble=refresh) for _ in range(300)]
    broker.received(Api.Metadata, 300)
    assert len(healthy.call(Api.Metadata, 12, topics=[{"name": "t"}] * 120).topics) == 120
    release.set()
    assert {client.read_frame() for client in clients} == {answer}
    assert proxy.metric("connections_closed_total") == 0


@pytest.mark.heavy
def test_requests_that_each_need_half_of_the_budget_take_turns(start, connect, broker):
    proxy = start(TIERING_WITHOUT_LOOK_UPS | {"collected.total.max.bytes": 2 * MIB})
    release = broker.stall(Api.CreateTopics)
    stall = broker.hooks[Api.CreateTopics]
    broker.hooks[Api.CreateTopics] = lambda seen: stall(seen) or NO_RESULTS

    clients = [connect(proxy, preamble=many_topics(1000)) for _ in range(12)]
    proxy.wait_metric("connections_waiting_for_memory", 11)
    assert MIB // 2 < proxy.metric("collected_bytes") <= 2 * MIB
    release.set()
    assert {client.read_frame() for client in clients} == {NO_RESULTS}
    proxy.wait_metric("collected_bytes", 0)


def test_unfinished_requests_pay_and_the_bystander_does_not(start, connect):
    proxy = start(TIERING_WITHOUT_LOOK_UPS | DENY | {"collected.total.max.bytes": 4 * MIB})
    holders = [connect(proxy) for _ in range(5)]
    for holder in holders:
        in_background(holder.send, opening(Api.CreateTopics, 4, MIB) + bytes(900 * KIB))
    proxy.wait_metric("limit_hits_total", limit="collected_total_bytes")

    bystander = connect(proxy)
    assert len(bystander.call(Api.Metadata, 12, topics=[{"name": "t" * 99}] * 120).topics) == 120
    large = [topic(f"t{n}") for n in range(1200)]
    assert len(bystander.call(Api.CreateTopics, 7, topics=large).topics) == 1200
    proxy.wait_metric("connections_closed_total", at_least=3, reason="limit")
    bystander.ping()


@pytest.mark.heavy
def test_a_client_that_does_not_read_its_refusals_pays_when_another_needs_the_room(start, connect):
    rule = {"rules": "no", "rules.no.deny": True, "rules.no.message": "No. " * 400}
    proxy = start(rule | {"collected.total.max.bytes": 32 * MIB})
    clients = [connect(proxy, narrow=True, preamble=many_topics(3000)) for _ in range(4)]
    proxy.wait_log("did not read its reply, while others waited")
    whole = 0
    for client in clients:
        with contextlib.suppress(EOFError):
            whole += len(client.read_frame()) > 3000 * 1600
    assert 1 <= whole < 4


@pytest.mark.parametrize("ending", ["reset", "silence"])
def test_what_a_client_that_stopped_reading_holds_is_released(start, both_ends, ending):
    short = "connection.close.timeout.ms" if ending == "reset" else "connection.stall.timeout.ms"
    proxy = start(TIERING_WITHOUT_LOOK_UPS | {short: 1000})
    client, upstream = both_ends(proxy, narrow=True)
    client.send(echo() + many_topics(2000))
    upstream.read_frame()
    upstream.read_frame()
    upstream.send(struct.pack(">i", 100 * MIB))
    assert proxy.metric("collected_bytes") > MIB
    in_background(upstream.socket.send, bytes(50 * MIB))
    proxy.wait_for_back_pressure()
    if ending == "reset":
        upstream.interrupt()
        upstream.reset()

    for gauge in "connections_active", "collected_bytes", "buffered_bytes":
        proxy.wait_metric(gauge, 0)
    limit = "close_timeout" if ending == "reset" else "stall_timeout"
    assert proxy.metric("limit_hits_total", limit=limit) == 1


@pytest.mark.heavy
@pytest.mark.parametrize("settings", [TIERING, TIERING_WITHOUT_LOOK_UPS], ids=["look-up", "none"])
def test_a_caller_who_has_not_logged_in_leaves_one_short_record(start, connect, broker, settings):
    broker.users = {"alice": "secret"}
    proxy = start(settings)
    for _ in range(3):
        assert connect(proxy, preamble=many_topics(10_000)).read_to_end() == b""
    proxy.wait_metric("connections_active", 0)
    records = proxy.audit(3)
    assert len(records) == 3
    assert all("all 10000 items" in record["warnings"][0] for record in records)
    assert len(str(records)) < 4 * KIB


@pytest.mark.parametrize(
    ("settings", "frame"),
    [
        ({}, lambda: many_topics(200_000)),
        ({"collected.frame.max.bytes": 1000}, lambda: many_topics(100)),
        ({"collected.total.max.bytes": 200 * KIB}, lambda: many_topics(20_000)),
        ({}, lambda: raw_request(Api.CreateTopics, 4, b"\x7f\0\0\0")),
    ],
    ids=["items", "frame", "total", "malformed"],
)
def test_audit_mode_forwards_what_it_cannot_judge(start, both_ends, settings, frame):
    proxy = start(TIERING_WITHOUT_LOOK_UPS | {"policy.mode": "audit"} | settings)
    client, upstream = both_ends(proxy)
    sent = frame()
    in_background(client.send, sent + echo())
    identical = upstream.read_frame() == sent
    assert identical
    upstream.send(NO_RESULTS)
    upstream.send(echoed(upstream.read_frame()))
    assert [client.read_frame(), client.read_frame()] == [NO_RESULTS, echoed(echo())]
    (record,) = proxy.audit(1)
    assert "could not judge" in record["warnings"][0]
    assert (record["delivery"], record["client_id"]) == ("forwarded", "test")


def test_a_reply_that_is_too_large_to_read_still_reaches_the_client(start, connect, broker):
    broker.state.topics["other"] = Topic()
    configs = [{"name": "k" * 1000}] * 2000
    broker.hooks[Api.CreateTopics] = lambda _: {"topics": [{"name": "t", "configs": configs}]}
    proxy = start(TIERING_WITHOUT_LOOK_UPS | {"collected.total.max.bytes": MIB})
    assert len(create(connect(proxy), "t").configs) == 2000
    (record,) = proxy.audit(1)
    assert (record["changes"][0]["key"], record["broker_error_code"]) == (*TIERED, None)


def test_socket_buffers_can_be_bounded(start, both_ends):
    sizes = {"socket.send.buffer.bytes": 32 * KIB, "socket.receive.buffer.bytes": 32 * KIB}
    client, upstream = both_ends(start(sizes), narrow=True)
    upstream.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 32 * KIB)
    client.send(echo() * 2)
    upstream.read(2 * len(echo()))
    in_background(upstream.send, messages.raw_response(bytes(8 * MIB)))
    client.read_frame()  # by itself, the kernel would now have made its buffers larger
    upstream.send(struct.pack(">i", 100 * MIB))
    (held,) = flood(upstream, limit=100 * MIB)
    assert held < 512 * KIB
