"""Closes are passed on after what was sent before them; resets leave nothing behind."""

import struct

import pytest

from harness.messages import Api, raw_response, request
from harness.scripted_cluster import Topic
from harness.specimens import (
    KIB,
    MIB,
    TIERED,
    TIERING,
    echo,
    echoed,
    noise,
    opening,
    produce,
    resource,
    topic,
)
from harness.waiting import in_background, wait_until
from harness.wire import Client, flood

with_and_without_splice = pytest.mark.parametrize("pipes", [16, 0], ids=["splice", "copy"])


@with_and_without_splice
def test_everything_sent_before_a_close_reaches_a_slow_broker(start, both_ends, pipes):
    proxy = start({"splice.max.pipes": pipes})
    client, upstream = both_ends(proxy)
    stream = (produce(acks=0) * 100 + produce(7, noise(MIB), acks=0)) * 12
    leaving = in_background(lambda: (client.send(stream), client.close()))
    proxy.wait_for_back_pressure()
    identical = upstream.read_to_end() == stream
    assert identical
    leaving.result()
    upstream.close()
    proxy.wait_metric("connections_closed_total", 1, reason="client_closed")


def test_records_still_arrive_when_the_client_has_gone_before_a_reply(start, connect, broker):
    """The reply to the first request meets a closed socket, which answers with a reset."""
    proxy = start()
    client = connect(proxy)
    client.ping()
    release = broker.stall(Api.Metadata)
    client.send(request(Api.Metadata, 9, topics=[]) * 5 + produce(acks=0) * 500)
    client.close()
    proxy.wait_metric("requests_total", 500, api="Produce")
    release.set()
    assert len(broker.received(Api.Produce, 500)) == 500


def test_a_half_closed_client_gets_its_replies(start, connect, broker):
    broker.state.topics["orders"] = Topic(TIERED)
    proxy = start(TIERING)
    client = connect(proxy)
    client.send(
        echo(100 * KIB)
        + request(Api.AlterConfigs, 2, 2, resources=[resource("orders")])
        + request(Api.CreateTopics, 7, 3, topics=[topic("new")])
    )
    client.half_close()
    assert client.read_frame() == echoed(echo(100 * KIB))
    assert client.receive(Api.AlterConfigs, 2, 2).responses[0].error_code == 0
    assert client.receive(Api.CreateTopics, 7, 3).topics[0].error_code == 0
    assert client.read_to_end() == b""
    proxy.wait_metric("connections_closed_total", 1, reason="client_closed")


@with_and_without_splice
def test_a_brokers_last_reply_reaches_a_slow_client_before_the_close(start, both_ends, pipes):
    proxy = start({"splice.max.pipes": pipes})
    client, upstream = both_ends(proxy, narrow=True)
    client.send(echo())
    upstream.read_frame()
    reply = raw_response(noise(MIB))
    in_background(lambda: (upstream.send(reply), upstream.close()))
    proxy.wait_for_back_pressure()
    assert client.read_to_end() == reply


def test_a_brokers_last_reply_survives_requests_that_it_never_read(start, both_ends):
    """A broker closes after a failed login. The client must still learn why."""
    client, upstream = both_ends(start())
    client.send(echo())
    upstream.read_frame()
    client.send(echo())
    assert upstream.readable(within=30)
    upstream.send(echoed(echo()))
    upstream.close()
    assert client.read_to_end() == echoed(echo())


def test_an_idle_connection_that_the_broker_closes_is_released(start, connect, broker):
    proxy = start()
    proxy.wait_metric("brokers_known", 1)
    baseline = proxy.sockets()
    clients = [connect(proxy) for _ in range(10)]
    for client in clients:
        client.ping()
    broker.hang_up()
    assert [client.read_to_end() for client in clients] == [b""] * 10
    for client in clients:
        client.close()
    proxy.wait_metric("connections_closed_total", 10, reason="broker_closed")
    wait_until(lambda: proxy.sockets() <= baseline, "the sockets to be closed")


def mid_head(client, upstream):
    client.send(echo() + echo()[:5])
    upstream.read_frame()
    upstream.send(echoed(echo())[:2])


def mid_collection(client, upstream):
    client.send(request(Api.FindCoordinator, 4) + opening(Api.CreateTopics, 4, MIB) + bytes(KIB))
    upstream.read_frame()
    upstream.send(struct.pack(">i", MIB) + bytes(KIB))


def mid_look_up(client, upstream):
    client.send(request(Api.AlterConfigs, 0, resources=[resource("orders")]))
    upstream.read_frame()


def mid_splice(client, upstream):
    sending = in_background(client.send, echo(MIB)[: MIB // 2])
    upstream.read(MIB // 2)
    sending.result()


def both_directions_paused(client, upstream):
    client.send(echo() + echo(14).replace(b"\0\0\0\x0e", struct.pack(">i", 100 * MIB)))
    upstream.read_frame()
    upstream.send(struct.pack(">i", 100 * MIB))
    assert max(flood(client, upstream, limit=50 * MIB)) < 50 * MIB


@pytest.mark.parametrize(
    "reach_state", [mid_head, mid_collection, mid_look_up, mid_splice, both_directions_paused]
)
def test_a_reset_from_either_side_leaves_nothing_behind(start, both_ends, connect, reach_state):
    proxy = start(TIERING | {"num.network.threads": 1, "connection.close.timeout.ms": 100})
    proxy.wait_metric("brokers_known", 1)
    baseline = proxy.sockets()
    for side in 0, 1:
        ends = both_ends(proxy, narrow=True)
        reach_state(*ends)
        ends[side].reset()
        ends[1 - side].read_to_end()
        ends[1 - side].close()
        for gauge in "connections_active", "buffered_bytes", "collected_bytes":
            proxy.wait_metric(gauge, 0)
        wait_until(lambda: proxy.sockets() <= baseline, "the sockets to be closed")

        # Whatever sat in a pooled pipe or buffer would surface here.
        with connect(proxy) as next_client:
            next_client.send(echo(MIB))
            assert next_client.read_frame() == echoed(echo(MIB))


def test_half_a_policy_request_is_never_forwarded(start, both_ends):
    client, upstream = both_ends(start(TIERING))
    client.send(echo() + request(Api.CreateTopics, 4, topics=[topic("orders")])[:-1])
    client.half_close()
    assert upstream.read_to_end() == echo()


def test_connections_that_end_at_once(start, connect):
    proxy = start()
    for number in range(200):
        client = Client(proxy.broker_port(0) if number % 3 else proxy.port)
        client.send(echo()[: number % 21])
        client.reset() if number % 2 else client.close()
    connect(proxy).ping()
    proxy.wait_metric("connections_active", 1)
    assert proxy.metric("connections_closed_total", reason="internal_error") == 0
