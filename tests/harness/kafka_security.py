"""SASL, TLS and ACLs for a KafkaCluster."""

from pathlib import Path

from harness.certificates import CertificateAuthority

_PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule"
_SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule"
_OAUTH = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule"


def password_of(user: str) -> str:
    return f"{user}-secret"


def java_login(mechanism: str, user: str) -> dict[str, str]:
    """A Java client's settings for logging in, apart from `security.protocol`."""
    if mechanism == "OAUTHBEARER":
        jaas = f'{_OAUTH} required unsecuredLoginStringClaim_sub="{user}";'
    else:
        module = _PLAIN if mechanism == "PLAIN" else _SCRAM
        jaas = f'{module} required username="{user}" password="{password_of(user)}";'
    return {"sasl.mechanism": mechanism, "sasl.jaas.config": jaas}


class KafkaSecurity:
    """Adds LISTENERS and turns the authorizer on.

    `admin` and the anonymous user may do anything; the other USERS only what a test grants them.
    The SSL listener asks for a client certificate and admits clients that have none.
    """

    LISTENERS = {
        "SSL": "SSL",
        "SASL_PLAINTEXT": "SASL_PLAINTEXT",
        "SASL_SSL": "SASL_SSL",
        # Sessions on this one expire after REAUTH_MS.
        "REAUTH": "SASL_SSL",
    }
    REAUTH_MS = 2000
    USERS = ("admin", "alice", "bob", "topicgate")
    MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER")

    def __init__(self, authority: CertificateAuthority):
        self.authority = authority

    def java(self) -> dict:
        """Further arguments of java_command() for the brokers."""
        return {}

    def format_arguments(self) -> list[str]:
        return [
            f"--add-scram={mechanism}=[name={user},password={password_of(user)}]"
            for mechanism in self.MECHANISMS
            if mechanism.startswith("SCRAM")
            for user in self.USERS
        ]

    def broker_settings(self, folder: Path) -> dict[str, object]:
        """Also writes the broker's key store into `folder`."""
        identity = self.authority.server()
        key_store = folder / "keystore.pem"
        key_store.write_text(identity.key.read_text() + identity.certificate.read_text())
        passwords = " ".join(f'user_{user}="{password_of(user)}"' for user in self.USERS)
        logins = {
            "plain": f"{_PLAIN} required {passwords};",
            "scram-sha-256": f"{_SCRAM} required;",
            "scram-sha-512": f"{_SCRAM} required;",
            "oauthbearer": java_login("OAUTHBEARER", "admin")["sasl.jaas.config"],
        }
        settings: dict[str, object] = {
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS;User:admin",
            "delegation.token.secret.key": password_of("tokens"),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": key_store,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.authority.certificate,
            "listener.name.ssl.ssl.client.auth": "requested",
            "sasl.enabled.mechanisms": ",".join(self.MECHANISMS),
        }
        for mechanism, jaas in logins.items():
            for listener in ("sasl_plaintext", "sasl_ssl", "reauth"):
                settings[f"listener.name.{listener}.{mechanism}.sasl.jaas.config"] = jaas
            settings[f"listener.name.reauth.{mechanism}.connections.max.reauth.ms"] = self.REAUTH_MS
        return settings
