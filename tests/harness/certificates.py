"""A throwaway certificate authority, made with the openssl command."""

import ipaddress
import itertools
import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Identity:
    """PEM files. The key is unencrypted PKCS #8."""

    certificate: Path
    key: Path

    def settings(self, side: str) -> dict[str, str]:
        """topicgate's settings for presenting this identity as `listener` or `upstream`."""
        return {
            f"{side}.ssl.certificate.location": str(self.certificate),
            f"{side}.ssl.key.location": str(self.key),
        }

    def der(self) -> bytes:
        return ssl.PEM_cert_to_DER_cert(self.certificate.read_text())


def _alternative_name(name: str) -> str:
    try:
        return f"IP:{ipaddress.ip_address(name)}"
    except ValueError:
        return f"DNS:{name}"


class CertificateAuthority:
    def __init__(
        self, directory: Path, name: str = "test-ca", parent: "CertificateAuthority | None" = None
    ):
        self._directory = Path(directory)
        self._directory.mkdir(parents=True, exist_ok=True)
        self._name = name
        self._serials = itertools.count()
        signer = parent._signer() if parent else []
        self._own = self._make(f"/CN={name}", 30, [*signer, "-addext", "keyUsage=keyCertSign"])
        self.certificate, self.key = self._own.certificate, self._own.key

    def server(self, *names: str, days: int = 30) -> Identity:
        """For the given host names and addresses; by default, for loopback."""
        names = names or ("localhost", "127.0.0.1", "::1")
        alternatives = ",".join(map(_alternative_name, names))
        return self._issue("/CN=server", days, f"subjectAltName={alternatives}")

    def client(self, subject: str = "/CN=alice", days: int = 30) -> Identity:
        return self._issue(subject, days, "extendedKeyUsage=clientAuth")

    def client_context(self, identity: Identity | None = None) -> ssl.SSLContext:
        context = ssl.create_default_context(cafile=self.certificate)
        if identity:
            context.load_cert_chain(identity.certificate, identity.key)
        return context

    def server_context(self, identity: Identity, mutual: bool = False) -> ssl.SSLContext:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=self.certificate)
        context.load_cert_chain(identity.certificate, identity.key)
        if mutual:
            context.verify_mode = ssl.CERT_REQUIRED
        return context

    def _signer(self) -> list:
        return ["-CA", self.certificate, "-CAkey", self.key]

    def _issue(self, subject: str, days: int, extension: str) -> Identity:
        extensions = ["-addext", "basicConstraints=CA:FALSE", "-addext", extension]
        return self._make(subject, days, self._signer() + extensions)

    def _make(self, subject: str, days: int, options: list) -> Identity:
        stem = f"{self._name}-{next(self._serials)}"
        made = Identity(self._directory / f"{stem}.pem", self._directory / f"{stem}.key")
        command = ["openssl", "req", "-x509", "-noenc", "-subj", subject, "-days", str(days)]
        command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
        command += ["-out", made.certificate, "-keyout", made.key, *options]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return made
