from pathlib import Path

import pytest

from harness.jars import KAFKA_VERSION, maven_jars
from harness.java_clients import JavaClients


@pytest.fixture(scope="session")
def oracle():
    """Runs the scenarios of oracle/Driver.java."""
    jars = maven_jars(
        "software.amazon.msk:aws-msk-iam-auth:2.4.0",
        f"org.apache.kafka:kafka-clients:{KAFKA_VERSION}",
        "org.slf4j:slf4j-simple:1.7.36",
    )
    with JavaClients(program=Path(__file__).with_name("oracle"), jars=jars) as java:
        yield java


@pytest.fixture
def verifying(authority, server_identity) -> dict:
    """Settings for a listener that requires a client certificate."""
    trust = {"listener.ssl.ca.location": authority.certificate}
    return server_identity.settings("listener") | trust | {"listener.ssl.client.auth": "required"}
