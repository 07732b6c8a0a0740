"""Memory, descriptors and system calls do not grow with the work."""

import resource as rlimits
import socket
import struct

import pytest

from harness.messages import Api, parse_request, raw_request, request, response
from harness.scripted_broker import ECHO
from harness.specimens import (
    KIB,
    MIB,
    TIERING,
    TIERING_WITHOUT_LOOK_UPS,
    advertised,
    create,
    echo,
    echoed,
    fetched,
    noise,
    opening,
    produce,
)
from harness.waiting import in_background, wait_until
from harness.wire import Client, flood

pytestmark = pytest.mark.footprint


@pytest.fixture
def many_descriptors():
    _, hard = rlimits.getrlimit(rlimits.RLIMIT_NOFILE)
    assert hard > 11_000, "raise the hard limit on open files to run this test"
    rlimits.setrlimit(rlimits.RLIMIT_NOFILE, (hard, hard))


def discard(wire, count: int) -> None:
    while count:
        count -= len(wire.read(min(count, 256 * KIB)))


@pytest.mark.parametrize("pipes", [16, 0], ids=["splice", "copy"])
def test_records_are_never_held_whole(start, both_ends, pipes):
    proxy = start({"splice.max.pipes": pipes})
    client, upstream = both_ends(proxy)
    before, records = proxy.memory("VmHWM"), bytes(100 * MIB)
    frame = produce(12, records, acks=0)
    in_background(client.send, frame)
    discard(upstream, len(frame))
    endpoints = [{"node_id": 1, "host": "broker-one.test", "port": 9092}]
    for api, version in (Api.Fetch, 18), (Api.ShareFetch, 2):
        client.send(request(api, version))
        upstream.read_frame()
        frame = fetched(api, version, records, node_endpoints=endpoints)
        in_background(upstream.send, frame)
        discard(client, len(frame) - 100)
        assert b"127.0.0.1" in client.read(100)
    assert proxy.memory("VmHWM") - before < 4 * MIB


def test_a_million_unacknowledged_produces_leave_no_state(start, both_ends):
    proxy = start()
    client, upstream = both_ends(proxy)
    before = proxy.memory("VmHWM")
    stream = (produce(7, acks=0) + produce(12, acks=0)) * 500_000 + echo()
    in_background(client.send, stream)
    discard(upstream, len(stream))
    upstream.send(echoed(echo()))
    assert client.read_frame() == echoed(echo())
    assert proxy.metric("requests_total", api="Produce") == 1_000_000
    assert proxy.memory("VmHWM") - before < 4 * MIB


def test_a_claimed_size_costs_nothing(start, connect):
    proxy = start(TIERING)
    before = proxy.memory("VmData")
    for api, size in [(Api.CreateTopics, 16 * MIB), (ECHO, 256 * MIB)] * 50:
        connect(proxy, preamble=opening(api, 4, size))
    proxy.wait_metric("requests_total", 50)
    proxy.wait_metric("collected_bytes", 50 * len(opening(ECHO, 0, 0)))
    assert proxy.memory("VmData") - before < 64 * MIB


def test_five_thousand_connections(start, both_ends, many_descriptors):
    proxy = start()
    before = proxy.memory()
    pairs = [both_ends(proxy) for _ in range(5000)]
    asked = echo()
    for client, _ in pairs:
        client.send(asked)
    for _, upstream in pairs:
        upstream.send(echoed(upstream.read_frame()))
    assert {client.read_frame() for client, _ in pairs} == {echoed(asked)}
    assert proxy.metric("connections_active") == 5000
    assert proxy.metric("buffered_bytes") == 0
    assert (proxy.memory() - before) / 5000 < 4 * KIB


def test_a_thousand_stalled_clients(start, both_ends, connect, many_descriptors):
    proxy = start(TIERING)
    fetch_head = fetched(Api.Fetch, 16, bytes(50 * MIB))[:100]
    flooding = []
    for _ in range(500):
        client, upstream = both_ends(proxy, narrow=True)
        upstream.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 32 * KIB)
        client.send(request(Api.Fetch, 16))
        upstream.read_frame()
        upstream.send(fetch_head)
        flooding.append(upstream)
    assert max(flood(*flooding, limit=40 * MIB)) < 40 * MIB
    for number in range(500):
        client, _ = both_ends(proxy)
        part = opening(Api.CreateTopics, 4, 8 * MIB) if number % 2 else produce(9, noise(MIB))[:40]
        client.send(part + bytes(60 * KIB))
    proxy.wait_metric("collected_bytes", at_least=250 * 60 * KIB)
    proxy.assert_idle()

    assert proxy.metric("buffered_bytes") < 4 * MIB
    proxy.wait_metric("connections_waiting_for_memory", 0)

    healthy, spliced = connect(proxy), proxy.metric("forwarded_bytes_total", path="splice")
    healthy.send(echo(4 * MIB))
    assert healthy.read_frame() == echoed(echo(4 * MIB))
    # It pays nothing for the stalled: neither copies nor small reads.
    assert proxy.metric("forwarded_bytes_total", path="splice") - spliced > 7 * MIB
    assert proxy.metric("limit_hits_total") == 0
    assert create(healthy, "orders").error_code == 0
    assert proxy.metric("connections_active") == 1001
    assert proxy.memory("VmHWM") < proxy.metric("memory_bound_bytes")


def test_churn_returns_to_the_baseline(start, broker):
    def churn(count: int) -> None:
        for number in range(count):
            with Client(proxy.broker_port(0)) as client:
                advertised(client)
                client.send(echo(100 * KIB) + opening(Api.CreateTopics, 4, MIB) + bytes(20 * KIB))
                client.read_frame()
                if number % 2:
                    client.reset()
            broker.requests.clear()
        proxy.wait_metric("connections_active", 0)

    proxy = start(TIERING | {"splice.max.pipes": 2})
    churn(100)
    memory, sockets, descriptors = proxy.memory(), proxy.sockets(), len(proxy.descriptors())
    churn(500)
    wait_until(lambda: proxy.sockets() <= sockets, "the sockets to be closed")
    assert len(proxy.descriptors()) <= descriptors + 2 * 2  # a pipe for each worker
    assert proxy.memory() - memory < MIB


def test_steady_forwarding_takes_six_system_calls_and_no_allocation(
    start, both_ends, preload, tmp_path
):
    counters = tmp_path / "counters"
    counters.write_bytes(bytes(32))
    counting = {"LD_PRELOAD": preload("call_counter"), "TEST_COUNTERS": str(counters)}
    proxy = start({"num.network.threads": 1}, env=counting)
    proxy.wait_metric("brokers_known", 1)
    client, upstream = both_ends(proxy)
    exchanges = [
        (
            produce(12),
            response(Api.Produce, 12, responses=[{"name": "orders", "partition_responses": [{}]}]),
        ),
        (request(Api.Fetch, 17), fetched(Api.Fetch, 17, b"first", b"second")),
    ]

    def counts_after(rounds: int) -> tuple[int, ...]:
        for asked, answered in exchanges * (rounds // 2):
            client.send(asked)
            upstream.read_frame()
            upstream.send(answered)
            assert client.read_frame() == answered
        return struct.unpack("4Q", counters.read_bytes())

    before, after = counts_after(100), counts_after(1000)
    allocations, transfers, waits, mask_changes = (
        b - a for a, b in zip(before, after, strict=True)
    )
    assert before[0] > 0, "the counter is not in place"
    # The margin is for timers, which are not per request.
    assert allocations < 50
    assert mask_changes < 50
    assert 3950 < transfers < 4050
    assert waits < 2200


@pytest.mark.parametrize("items", [10_000, 49_000, 490_000])
def test_a_request_of_tiny_items_is_judged_or_refused_in_bounded_memory(start, both_ends, items):
    proxy = start(TIERING_WITHOUT_LOOK_UPS)
    client, upstream = both_ends(proxy)
    item = b"\0\1a" + b"\xff" * 6 + bytes(8)
    body = struct.pack(">i", items) + item * items + bytes(5)
    in_background(client.send, raw_request(Api.CreateTopics, 4, body))
    assert upstream.readable(within=30)
    assert proxy.memory("VmHWM") < 128 * MIB
    # Kafka takes this many topics in one request.
    assert items > 10_000 or len(parse_request(upstream.read_frame()).topics) == items
