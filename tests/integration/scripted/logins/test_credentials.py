"""Tokens and AWS keys: where they come from, and what happens when they do not."""

import base64
import datetime
import json
import time
import urllib.parse

import pytest

from harness.messages import Api
from harness.scripted_logins import NO_AWS_VARIABLES, Provider, Sessions, bearer, jwt, replace_file
from harness.waiting import wait_until

OWN = {"upstream.login": "own", "upstream.security.protocol": "SASL_PLAINTEXT"}
IAM = OWN | {"upstream.sasl.mechanism": "AWS_MSK_IAM", "upstream.sasl.aws.region": "eu-west-3"}
OAUTH = "upstream.sasl.oauthbearer"
SECRET = "s3/cr+t:&"


@pytest.fixture
def sessions(broker) -> Sessions:
    return Sessions(broker, lambda _: "app")


@pytest.fixture
def provider(stack) -> Provider:
    return stack.enter_context(Provider(lambda: (200, {"access_token": "abc", "expires_in": 600})))


@pytest.fixture
def oauth(provider, tmp_path) -> dict:
    return OWN | {
        "upstream.sasl.mechanism": "OAUTHBEARER",
        f"{OAUTH}.token.endpoint.url": provider.url,
        f"{OAUTH}.client.id": "orders",
        f"{OAUTH}.client.secret.file": replace_file(tmp_path / "secret", SECRET + "\n"),
    }


def is_turned_away(client) -> bool:
    try:
        client.ping()
    except (EOFError, OSError):
        return True
    return False


def test_one_token_serves_all_connections(start, connect, sessions, provider, oauth):
    extensions = "logicalCluster=lkc-1, identityPoolId = pool=2"
    proxy = start(oauth | {f"{OAUTH}.scope": "kafka a/b", f"{OAUTH}.extensions": extensions})
    for client in [connect(proxy) for _ in range(10)]:
        client.ping()
    ((_, headers, body),) = provider.requests
    assert base64.b64decode(headers["Authorization"].split()[1]).decode() == f"orders:{SECRET}"
    form = dict(urllib.parse.parse_qsl(body.decode()))
    assert form == {"grant_type": "client_credentials", "scope": "kafka a/b"}
    extended = b"identityPoolId=pool=2\x01logicalCluster=lkc-1\x01\x01"
    assert set(sessions.tokens) == {bearer("abc")[:-1] + extended}


def test_an_https_endpoint_is_verified(start, connect, sessions, oauth, stack, authority):
    provider = Provider(lambda: (200, {"access_token": "abc"}))
    context = authority.server_context(authority.server())
    provider.socket = context.wrap_socket(provider.socket, server_side=True)
    stack.enter_context(provider)
    oauth[f"{OAUTH}.token.endpoint.url"] = provider.url.replace("http", "https")
    start(oauth).wait_log("cannot get a credential.*certificate verify failed")
    assert not provider.requests
    connect(start(oauth | {f"{OAUTH}.token.endpoint.ca.location": authority.certificate})).ping()


def test_an_outage_spares_open_connections_and_ends_by_itself(
    start, connect, sessions, provider, oauth
):
    provider.answer = lambda: (200, {"access_token": jwt(sub="app", exp=time.time() + 3)})
    proxy = start(oauth)
    early = connect(proxy)
    early.ping()
    working, provider.answer = provider.answer, lambda: (503, {"error": "resting"})
    proxy.wait_log("cannot get a credential.*HTTP 503 resting")
    assert proxy.metric("credential_failing") == 1
    proxy.wait_metric("credential_expiry_timestamp_seconds", 0)

    asked = len(provider.requests)
    assert all(is_turned_away(connect(proxy)) for _ in range(30))
    assert len(provider.requests) - asked < 10
    proxy.wait_log("cannot log it in.*HTTP 503 resting")
    early.ping()

    provider.answer = working
    proxy.wait_metric("credential_failing", 0)
    connect(proxy).ping()


def test_a_silent_provider_holds_up_neither_the_workers_nor_the_exit(
    start, connect, sessions, provider, oauth
):
    provider.answer = lambda: time.sleep(60) or b""
    proxy = start(oauth | {"num.network.threads": 1})
    connect(proxy).send(b"\0\0\0\x0a\0\x12" + bytes(8))
    wait_until(lambda: provider.requests)
    assert connect(proxy).call(Api.SaslHandshake, 1, mechanism="PLAIN").error_code == 34
    assert proxy.metric("credential_failures_total") == 0
    proxy.stop()


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((401, {"error": "invalid_client", "error_description": SECRET}), "401 invalid_client"),
        ((200, ["access_token"]), "no access_token"),
        ((200, {"access_token": "a\x01b=c"}), "one word of ASCII"),
        ((200, {"access_token": jwt(exp=86400)}), "expired at 1970-01-02T00:00:00Z"),
        (b"HTTP/1.1 302 X\r\nLocation: /token\r\nContent-Length: 0\r\n\r\n", "HTTP 302"),
        (b"HTTP/1.1 200 X\r\nContent-Length: 99\r\n\r\n{", "no whole HTTP response"),
        (b"HTTP/1.1 200 X\r\nContent-Length: 999999999999\r\n\r\n{", "limit"),
        (b"SSH-2.0-OpenSSH\r\n\r\n", "no whole HTTP response"),
    ],
)
def test_a_bad_answer_is_named(start, connect, sessions, provider, oauth, answer, cause):
    provider.answer = lambda: answer
    proxy = start(oauth)
    assert is_turned_away(connect(proxy))
    proxy.wait_log(f"cannot log it in.*{cause}")
    assert SECRET not in proxy.log()
    assert not sessions.tokens


def test_a_chunked_answer(start, connect, sessions, provider, oauth):
    chunks = b'8\r\n{"access\r\nE\r\n_token":"xyz"}\r\n0\r\n\r\n'
    provider.answer = lambda: b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks
    connect(start(oauth)).ping()
    assert set(sessions.tokens) == {bearer("xyz")}


def last_payload(sessions: Sessions) -> dict:
    return json.loads(sessions.tokens[-1])


def test_web_identity_against_moto(start, connect, sessions, stack, tmp_path):
    from moto.server import ThreadedMotoServer  # noqa: PLC0415 - it takes a second to import
    from moto.sts.models import sts_backends  # noqa: PLC0415

    moto = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    moto.start()
    stack.callback(moto.stop)
    variables = {
        "AWS_ROLE_ARN": "arn:aws:iam::123456789012:role/orders",
        "AWS_WEB_IDENTITY_TOKEN_FILE": str(replace_file(tmp_path / "token", jwt(sub="pod") + "\n")),
        "AWS_ENDPOINT_URL_STS": f"http://127.0.0.1:{moto.get_host_and_port()[1]}",
    }
    proxy = start(IAM, NO_AWS_VARIABLES | variables)
    connect(proxy).ping()

    (role,) = sts_backends["123456789012"]["global"].assumed_roles
    assert (role.role_arn, role.session_name) == (variables["AWS_ROLE_ARN"], "topicgate")
    assert last_payload(sessions)["x-amz-credential"].startswith(f"{role.access_key_id}/")
    assert last_payload(sessions)["x-amz-security-token"] == role.session_token
    expiry = role.expiration.replace(tzinfo=datetime.UTC).timestamp()
    assert proxy.metric("credential_expiry_timestamp_seconds") == pytest.approx(expiry, abs=1)


def test_an_error_of_sts_is_named(start, connect, sessions, provider, tmp_path):
    error = b"<ErrorResponse><Error><Code>Expired</Code><Message>t0ken</Message></Error>"
    provider.answer = lambda: b"HTTP/1.0 400 X\r\n\r\n" + error + b"</ErrorResponse>"
    variables = {"AWS_ROLE_ARN": "arn", "AWS_ENDPOINT_URL": provider.url}
    variables["AWS_WEB_IDENTITY_TOKEN_FILE"] = str(replace_file(tmp_path / "token", "t0ken"))
    proxy = start(IAM, NO_AWS_VARIABLES | variables)
    proxy.wait_log("no AWS keys: HTTP 400 Expired")
    assert "t0ken" not in proxy.log()


def test_new_keys_from_a_container_agent_drain_the_old_ones_connections(
    start, connect, sessions, provider, tmp_path
):
    def keys(key_id: str, seconds: int):
        zone = datetime.timezone(datetime.timedelta(hours=-5))
        end = datetime.datetime.now(zone) + datetime.timedelta(seconds=seconds)
        fields = {"AccessKeyId": key_id, "SecretAccessKey": "k", "Token": "t"}
        return 200, fields | {"Expiration": end.isoformat()}

    provider.answer = lambda: keys("FIRST", 3)
    token = replace_file(tmp_path / "token", "one")
    variables = {"AWS_CONTAINER_CREDENTIALS_FULL_URI": provider.url}
    variables["AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"] = str(token)
    proxy = start(IAM, NO_AWS_VARIABLES | variables)
    client = connect(proxy)
    client.ping()
    replace_file(token, "two")
    provider.answer = lambda: keys("SECOND", 3600)
    assert client.read_to_end() == b""
    connect(proxy).ping()
    assert last_payload(sessions)["x-amz-credential"].startswith("SECOND/")
    assert [provider.requests[n][1]["Authorization"] for n in (0, -1)] == ["one", "two"]


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({}, "needs AWS_ACCESS_KEY_ID"),
        ({"AWS_CONTAINER_CREDENTIALS_FULL_URI": "http://agent.test/"}, "plain http is only for"),
    ],
)
def test_keys_are_sought_only_where_the_variables_say(start, sessions, variables, cause):
    start(IAM, NO_AWS_VARIABLES | variables).wait_log(f"cannot get a credential.*{cause}")


def test_a_command_logs_in_alike_and_outlives_its_session(topicgate, broker, sessions, oauth):
    def slowly(seen):
        del broker.probe_hooks[Api.Metadata]
        time.sleep(2.1)
        return broker.state.answer(seen.api, seen.body)

    sessions.lifetime_ms = 2000
    broker.probe_hooks[Api.Metadata] = slowly
    settings = oauth | {"bootstrap.servers": broker.address}
    topicgate("explain", "--cluster", "--topic", "orders", settings=settings)
    assert sessions.tokens == [bearer("abc")] * 2
    assert not sessions.late
