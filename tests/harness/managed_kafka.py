"""A cluster secured as the managed ones are, and the identity provider that it trusts."""

import contextlib
import json
import os
import subprocess
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from harness.certificates import CertificateAuthority
from harness.jars import maven_jars
from harness.java import java_command
from harness.kafka_security import KafkaSecurity
from harness.ports import free_ports
from harness.waiting import wait_until

TOKEN_SECONDS = 5
# The verifying plug-in knows these keys, and takes the key's id for the user name.
AWS_KEYS = {"AWS_ACCESS_KEY_ID": "alice", "AWS_SECRET_ACCESS_KEY": "aws/secret+key"}


@contextlib.contextmanager
def identity_provider() -> Iterator[str]:
    """Runs mock-oauth2-server and gives its issuer's URL. Every token is alice's."""
    (port,) = free_ports(1)
    mapping = {"requestParam": "grant_type", "match": "client_credentials"}
    mapping["claims"] = {"sub": "alice", "aud": ["kafka"]}
    issuer = {"issuerId": "test", "tokenExpiry": TOKEN_SECONDS, "requestMappings": [mapping]}
    variables = {"SERVER_HOSTNAME": "127.0.0.1", "SERVER_PORT": str(port)}
    variables["JSON_CONFIG"] = json.dumps({"tokenCallbacks": [issuer]})
    jars = maven_jars("no.nav.security:mock-oauth2-server:2.1.10", "org.slf4j:slf4j-simple:2.0.16")
    command = java_command("no.nav.security.mock.oauth2.StandaloneMockOAuth2ServerKt", jars=jars)
    url = f"http://127.0.0.1:{port}/test"
    with subprocess.Popen(command, env=os.environ | variables, stdin=subprocess.DEVNULL) as process:

        def answers() -> bool:
            assert process.poll() is None, "mock-oauth2-server has exited"
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with contextlib.suppress(OSError), direct.open(f"{url}/jwks", timeout=60):
                return True
            return False

        try:
            wait_until(answers, "mock-oauth2-server", timeout=240)
            yield url
        finally:
            process.kill()


class ManagedSecurity(KafkaSecurity):
    """One listener, MANAGED, whose sessions end after REAUTH_MS.

    A PLAIN password is the text of the user's file in `passwords`, so that it can change.
    """

    LISTENERS = {"MANAGED": "SASL_SSL"}

    def __init__(self, authority: CertificateAuthority, issuer: str, passwords: Path):
        super().__init__(authority)
        self.issuer, self.passwords = issuer, passwords

    def java(self) -> dict:
        return {
            "sources": sorted(Path(__file__).with_name("broker_plugins").glob("*.java")),
            "options": [
                f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={self.issuer}/jwks",
                f"-Dpasswords={self.passwords}",
                f"-Daws.secret={AWS_KEYS['AWS_SECRET_ACCESS_KEY']}",
            ],
        }

    def broker_settings(self, folder: Path) -> dict[str, object]:
        settings = super().broker_settings(folder)
        kafka = "org.apache.kafka.common.security"
        mechanisms = {
            "PLAIN": (f"{kafka}.plain.PlainLoginModule", "FilePasswords"),
            "SCRAM-SHA-512": (f"{kafka}.scram.ScramLoginModule", None),
            "OAUTHBEARER": (
                f"{kafka}.oauthbearer.OAuthBearerLoginModule",
                f"{kafka}.oauthbearer.OAuthBearerValidatorCallbackHandler",
            ),
            "AWS_MSK_IAM": ("IamVerifier$Module", None),
        }
        for mechanism, (module, handler) in mechanisms.items():
            prefix = f"listener.name.managed.{mechanism.lower()}"
            settings[f"{prefix}.sasl.jaas.config"] = f"{module} required;"
            if handler:
                settings[f"{prefix}.sasl.server.callback.handler.class"] = handler
        return settings | {
            "sasl.enabled.mechanisms": ",".join(mechanisms),
            "connections.max.reauth.ms": self.REAUTH_MS,
            "sasl.oauthbearer.jwks.endpoint.url": f"{self.issuer}/jwks",
            "sasl.oauthbearer.expected.audience": "kafka",
            "sasl.oauthbearer.expected.issuer": self.issuer,
        }
