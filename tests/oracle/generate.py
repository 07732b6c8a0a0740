"""Has Kafka's own classes write the files in vectors/, which the codec's unit tests read.

After a change of Kafka version or of the Java sources: PYTHONPATH=tests python3 -m oracle.generate
"""

import functools
import json
import subprocess
from collections import defaultdict
from pathlib import Path

from harness.jars import KAFKA_VERSION, client_jars
from harness.java import java_command

HERE = Path(__file__).parent
VECTORS = HERE / "vectors"
# The last release with the old versions that 4.0 dropped, and with version 0 of the share APIs.
OLDER_VERSION = "3.9.1"


@functools.cache
def records(release):
    sources = [HERE / "Sample.java", HERE / "Vectors.java"]
    command = java_command("Vectors", sources=sources, jars=client_jars(release))
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=120).stdout
    return [json.loads(line) for line in output.splitlines()]


def vector_files():
    """The text of each file, by name: one for each kind of record."""
    current = [record for record in records(KAFKA_VERSION) if "key" in record]
    known = {(record["key"], record["version"]) for record in current}
    dropped = [
        record
        for record in records(OLDER_VERSION)
        if "key" in record and (record["key"], record["version"]) not in known
    ]
    files = defaultdict(str)
    for record in sorted(current + dropped, key=lambda record: (record["key"], record["version"])):
        fields = {name: value for name, value in record.items() if name != "kind"}
        files[f"{record['kind']}.jsonl"] += json.dumps(fields, separators=(",", ":")) + "\n"
    return dict(files)


if __name__ == "__main__":
    for name, text in vector_files().items():
        (VECTORS / name).write_text(text)
