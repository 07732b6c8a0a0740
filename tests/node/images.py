"""Container images for the node, which has no registry to pull from."""

import hashlib
import json
import platform
import re
import shutil
import tempfile
from pathlib import Path

from harness.commands import run
from harness.kubernetes import image_entrypoint
from harness.proxy import ROOT


def load_archive(archive: Path) -> None:
    """Takes the format of `docker save`, which holds the image's name."""
    run("ctr", "--namespace=k8s.io", "images", "import", archive)


def load_assembled(name: str, binary: Path) -> None:
    """What the Dockerfile's last stage makes of `binary`."""
    user = re.search(r"^USER (.*)", (ROOT / "docker/Dockerfile").read_text(), re.M)[1]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "root")
        run("docker/assemble-root", binary, root)
        _load(name, root, {"Entrypoint": image_entrypoint(), "User": user})


def load_programs(name: str, programs: list[str], command: list[str]) -> None:
    """This machine's `programs` in /bin, with their libraries."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "root")
        for program in map(shutil.which, programs):
            run("install", "-D", program, root / "bin" / Path(program).name)
            for library in re.findall(r"/\S+", run("ldd", program)):
                run("install", "-D", library, f"{root}{library}")
        _load(name, root, {"Cmd": command, "User": "1000", "Env": ["PATH=/bin"]})


def _load(name: str, root: Path, config: dict) -> None:
    """Makes an image of one layer."""
    folder = root.parent
    run("tar", "-cf", folder / "layer.tar", "-C", root, ".")
    digest = hashlib.sha256((folder / "layer.tar").read_bytes()).hexdigest()
    image = {
        "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()],
        "os": "linux",
        "config": config,
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{digest}"]},
    }
    (folder / "config.json").write_text(json.dumps(image))
    manifest = [{"Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"]}]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    run("tar", "-cf", "image.tar", "manifest.json", "config.json", "layer.tar", cwd=folder)
    load_archive(folder / "image.tar")
