"""`recall model fetch`, through the real client, against a hub on loopback that serves the real model."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from recall.memory.embedding.model_files import locate
from tests.models import DEFAULT_MODEL

WEIGHTS = "onnx/model_quantized.onnx"


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.partition("/resolve/")[2].partition("/")[2]
        listing = [{"type": "file", "path": path, "size": 1, "oid": "0"} for path in self.server.files]
        body = self.server.files.get(name) or json.dumps(listing).encode()
        self.send_response(200 if DEFAULT_MODEL in self.path else 404)
        self.send_header("X-Repo-Commit", "1" * 40)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", len(body))
        self.end_headers()
        return name, body

    def do_GET(self):
        name, body = self.do_HEAD()
        self.server.downloads += [name] * bool(name)
        self.wfile.write(body[::-1] if name == self.server.garbles else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(world, with_model):
    world.use_processes()  # The hub's client reads its variables once.
    files = locate(DEFAULT_MODEL)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {WEIGHTS: Path(files.weights).read_bytes(), "tokenizer.json": Path(files.tokenizer).read_bytes()}
        server.downloads, server.garbles = [], None
        del world.environment["HF_HOME"]
        world.environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_OFFLINE": "0"}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_fetching_embeds_what_was_saved_and_mends_a_damaged_copy(world, hub):
    world.cli("save-insight", "commands", "Ship with make release.")
    assert world.cli_json("model", "status")["phase"] == "missing"
    status = world.cli_json("model", "fetch")
    assert (status["phase"], status["embedded"], status["cards"]) == ("ready", 1, 1)

    [weights] = (world.home / ".cache/huggingface/hub").rglob("*.onnx")
    weights.write_bytes(b"damaged")
    assert "corrupted" in world.cli("model", "status", status=1)
    assert "ready; 1 of 1 card embedded" in world.cli("model", "fetch")
    assert world.cli_json("search", "how to publish")["mode"] == "hybrid"
    assert hub.downloads == ["tokenizer.json", WEIGHTS, WEIGHTS]


def test_a_garbled_download_is_not_kept(world, hub):
    hub.garbles = WEIGHTS
    assert "arrived damaged" in world.cli("model", "fetch", status=1)
    assert world.cli_json("model", "status")["phase"] == "missing"


def test_an_unknown_model_and_one_without_onnx_are_refused(world, hub):
    del hub.files[WEIGHTS]
    assert "ONNX export" in world.cli("model", "fetch", status=1)
    world.config("model: nobody/nothing", user=True)
    assert "check the name" in world.cli("model", "fetch", status=1)


def test_with_no_network_a_sound_copy_will_do(world, with_model):
    world.use_processes()
    assert "ready" in world.cli("model", "fetch", HF_HUB_OFFLINE=1)
    assert "could not be downloaded" in world.cli("model", "fetch", status=1, HF_HUB_OFFLINE=1, HF_HOME=None)
