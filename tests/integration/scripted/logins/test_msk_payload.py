"""Our AWS_MSK_IAM login is that of AWS's own library."""

import json

import pytest

from harness.scripted_logins import NO_AWS_VARIABLES, Sessions
from harness.waiting import wait_until


@pytest.mark.parametrize(
    ("host", "secret", "token"),
    [
        ("b-1.demo.abc123.c2.kafka.us-east-1.amazonaws.com", "plain", ""),
        ("boot-x.c1.kafka-serverless.ap-southeast-2.amazonaws.com", "a/b+c", "IQo/Jb+3J== ~*é"),
        ("b-2.my-cluster-1.x.c3.kafka.us-gov-west-1.amazonaws.com", "k", "t" * 1500),
        ("kafka.my-cluster-1.test", "k", "t"),
    ],
    ids=["fixed keys", "odd token", "long token", "configured region"],
)
def test_the_payload_is_equal(start, connect, broker, oracle, host, secret, token):
    sessions = Sessions(broker, lambda _: "app")
    keys = {"AWS_ACCESS_KEY_ID": "AKIDEXAMPLE", "AWS_SECRET_ACCESS_KEY": secret}
    keys |= {"AWS_SESSION_TOKEN": token, "AWS_REGION": "eu-west-3"}
    # The name is only signed. What is dialled is the scripted broker.
    settings = {
        "bootstrap.servers": f"{host}:9098",
        "upstream.address.map": f"{host}:9098={broker.address}",
    }
    settings |= {"upstream.login": "own", "upstream.sasl.mechanism": "AWS_MSK_IAM"}
    proxy = start(settings, NO_AWS_VARIABLES | keys)

    def signed_in_the_same_second() -> tuple[dict, dict] | None:
        with connect(proxy) as client:
            client.ping()
        ours = json.loads(sessions.tokens[-1])
        theirs = json.loads(oracle.run("msk_payload", host=host, secret=secret, token=token))
        # The library reads the clock twice, and its 900 seconds become 899 if that ticks between.
        in_step = (theirs["x-amz-date"], theirs["x-amz-expires"]) == (ours["x-amz-date"], "900")
        return (ours, theirs) if in_step else None

    ours, theirs = wait_until(signed_in_the_same_second, timeout=90)
    assert ours == theirs | {"user-agent": "topicgate"}
