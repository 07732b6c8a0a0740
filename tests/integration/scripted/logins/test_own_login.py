"""Under upstream.login=own, topicgate logs each connection in and keeps it logged in."""

import time

import pytest

from harness.messages import Api, request
from harness.scripted_logins import Sessions, bearer, jwt, replace_file
from harness.specimens import TIERING, create, produce
from harness.waiting import wait_until

SESSION_MS = 2000


@pytest.fixture
def own(tmp_path) -> dict:
    return {
        "upstream.login": "own",
        "upstream.security.protocol": "SASL_PLAINTEXT",
        "upstream.sasl.mechanism": "PLAIN",
        "upstream.sasl.username": "app",
        "upstream.sasl.password.file": replace_file(tmp_path / "password", "\ufeffhunter2\r\n"),
    }


def knows(password: str):
    return lambda token: "app" if token == f"\0app\0{password}".encode() else None


def reauthentications(proxy, result: str = "success") -> float:
    return proxy.metric("upstream_logins_total", kind="reauthentication", result=result)


def records(broker) -> list[bytes]:
    return [seen.frame for seen in broker.received(Api.Produce)]


def test_a_plain_client_is_logged_in_and_rules_see_that_user(start, connect, broker, own):
    broker.users = {"app": "hunter2"}
    proxy = start(own | TIERING | {"log.level": "debug"})
    client = connect(proxy)
    client.call(Api.ApiVersions, 3)
    assert create(client, "orders").error_code == 0
    assert proxy.audit(1)[0]["principal"] == "User:app"
    assert proxy.metric("upstream_logins_total") == 1
    assert "hunter2" not in proxy.log() + str(proxy.audit()) + proxy.get("/metrics")[2]


def test_rules_see_the_clients_certificate_first(start, connect, broker, own, authority, verifying):
    broker.users = {"app": "hunter2"}
    proxy = start(own | TIERING | verifying)
    create(connect(proxy, tls=authority.client_context(authority.client())), "orders")
    assert proxy.audit(1)[0]["principal"] == "User:CN=alice"


@pytest.mark.parametrize("mode", ["enforce", "audit"])
def test_a_client_cannot_log_in_or_take_a_token(start, connect, broker, own, mode):
    broker.users = {"app": "hunter2", "admin": "x"}
    proxy = start(own | {"policy.mode": mode, "collected.frame.max.bytes": 65536})
    client = connect(proxy)
    for version in 0, 1:
        assert client.call(Api.SaslHandshake, version, mechanism="PLAIN").error_code == 34
    assert client.call(Api.SaslAuthenticate, 2, auth_bytes=b"\0admin\0x").error_code == 34
    for version in 1, 2, 3:
        assert client.call(Api.CreateDelegationToken, version).error_code == 64
    client.ping()
    renewers = [{"principal_type": "User", "principal_name": "x" * 100}] * 1000
    client.send(request(Api.CreateDelegationToken, 3, renewers=renewers))
    assert client.read_to_end() == b""
    assert [seen.api for seen in broker.requests] == [Api.Heartbeat]
    proxy.wait_log("SaslHandshake.*security.protocol")


def test_a_refused_login_is_explained_without_the_password(start, connect, broker, own):
    Sessions(broker, knows("other"))
    proxy = start(own)
    client = connect(proxy)
    client.send(produce())
    assert client.read_to_end() == b""
    proxy.wait_log("cannot log it in at .*error 58")
    proxy.wait_metric("connections_closed_total", 1, reason="login")
    assert proxy.metric("upstream_logins_total", kind="first", result="failure") == 1
    assert proxy.metric("upstream_up") == 1
    assert "hunter2" not in proxy.log()

    replace_file(own["upstream.sasl.password.file"], "other")
    connect(proxy).ping()


def test_a_cold_start_needs_no_reconnection(start, connect, broker, add_broker, own):
    broker.users = {"app": "hunter2"}
    second = add_broker(1)
    client = connect(start(own), 1)
    client.send(produce(acks=0))
    client.ping()
    assert (records(broker), records(second)) == ([], [produce(acks=0)])


def test_records_without_acks_survive_a_password_that_changes_late(start, connect, broker, own):
    sessions = Sessions(broker, knows("hunter2"), SESSION_MS)
    proxy = start(own)
    client, sent = connect(proxy), []
    client.ping()

    def send_until(condition) -> None:
        def step() -> bool:
            sent.append(produce(records=b"%d" % len(sent), acks=0))
            client.send(sent[-1])
            return condition()

        wait_until(step)

    send_until(lambda: reauthentications(proxy) >= 2)
    sessions.user_of = knows("newer")
    send_until(lambda: reauthentications(proxy, "failure") >= 2)
    replace_file(own["upstream.sasl.password.file"], "newer")
    client.ping()
    assert records(broker) == sent
    assert not sessions.late
    assert proxy.metric("connections_closed_total") == 0


def test_a_request_behind_a_long_poll_is_not_read_after_the_sessions_end(
    start, connect, broker, own
):
    sessions = Sessions(broker, knows("hunter2"), SESSION_MS)
    broker.hooks[Api.Fetch] = lambda _: time.sleep(SESSION_MS / 1000 + 0.1) or {}
    proxy = start(own)
    client = connect(proxy)
    client.send(request(Api.Fetch, 11) + produce(acks=0) + request(Api.Heartbeat, 0, 2))
    client.receive(Api.Fetch, 11)
    client.receive(Api.Heartbeat, 0, 2)
    assert records(broker) == [produce(acks=0)]
    assert not sessions.late
    assert reauthentications(proxy) == 1


def test_requests_stay_pipelined_early_in_a_session(start, connect, broker, own):
    Sessions(broker, knows("hunter2"), 3_600_000)
    broker.stall(Api.Fetch)
    proxy = start(own)
    connect(proxy).send(request(Api.Fetch, 11) + produce() * 3)
    proxy.wait_metric("requests_total", 3, api="Produce")


def test_a_new_principal_drains_and_loses_nothing(start, connect, broker, own, tmp_path):
    tokens = {user: jwt(sub=user) for user in ("old", "new")}
    Sessions(broker, {bearer(token): user for user, token in tokens.items()}.get, SESSION_MS * 30)
    file = replace_file(tmp_path / "token", tokens["old"])
    oauth = {"upstream.sasl.username": None, "upstream.sasl.password.file": None}
    oauth |= {
        "upstream.sasl.mechanism": "OAUTHBEARER",
        "upstream.sasl.oauthbearer.token.file": file,
    }
    proxy = start(own | oauth | TIERING)
    client, sent = connect(proxy), []
    client.ping()
    replace_file(file, tokens["new"])

    def is_sent_away() -> bool:
        sent.append(produce(records=b"%d" % len(sent), acks=0))
        client.send(sent[-1])
        return client.readable()

    wait_until(is_sent_away)
    assert client.read_to_end() == b""
    client.close()
    proxy.wait_metric("connections_closed_total", 1, reason="drained")
    assert [seen.frame for seen in broker.received(Api.Produce, len(sent))] == sent
    create(connect(proxy), "orders")
    assert proxy.audit(1)[0]["principal"] == "User:new"


def test_a_login_is_lent_beyond_loopback_only_on_the_operators_word(topicgate, own):
    settings = own | {"bootstrap.servers": "localhost:1", "listen": "0.0.0.0:19092"}
    settings["advertised.host"] = "localhost"
    refused = topicgate("check", settings=settings, status=2)
    assert "upstream.sasl.shared.identity=true" in refused.stderr
    topicgate("check", "--strict", settings=settings | {"upstream.sasl.shared.identity": True})
