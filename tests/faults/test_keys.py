"""Every service has a key, and repeats the whole request in its answer."""

import io
import json
import zipfile

import pytest
from loopback import Response
from outside import MOON, TIDES
from support import drp_here

from drp._api.exporting import export
from drp._store import Store

OWN = [
    "TAVILY_API_KEY",
    "SEMANTICSCHOLAR_API_KEY",
    "OPENALEX_API_KEY",
    "PUBMED_API_KEY",
    "MODEL_API_KEY",
    "SERVER_TOKEN",
]
VENDORS = {"ANTHROPIC": "ANTHROPIC_BASE_URL", "OPENAI": "OPENAI_BASE_URL", "GEMINI": "GOOGLE_GEMINI_BASE_URL"}
SECRET = "hushhush"


@pytest.mark.parametrize(
    "status", [400, pytest.param(401, marks=pytest.mark.slow), pytest.param(200, marks=pytest.mark.slow)]
)
def test_no_key_is_in_any_output_store_or_export(outside, make_vault, home, no_models, monkeypatch, status):
    def echo(request):
        said = f"Bad request: {json.dumps([request.headers, request.query])} {request.body[:300]}"
        return Response({"error": {"message": said}, "message": said, "detail": {"error": said}}, status)

    outside.routes.clear()
    outside.routes["/*"] = echo
    url = outside.server.url
    for number, name in enumerate([*(f"DRP_{name}" for name in OWN), *(f"{vendor}_API_KEY" for vendor in VENDORS)]):
        monkeypatch.setenv(name, f"key-{number}-{SECRET}-of-some-length")
    for name in VENDORS.values():
        monkeypatch.setenv(name, url)
    outside.set(sources="vault,web,scholar,api_ai", search="searxng,tavily", api_ai="anthropic:m,openai:m,gemini:m")
    outside.set(
        searxng_url=url.replace("//", f"//me:{SECRET}@"), model_url=f"{url}/v1", vault=make_vault({"Sea.md": MOON})
    )

    outputs = [
        drp_here("run", TIDES, "--json", "--depth-cap", "1"),
        drp_here("run", TIDES, "--model", "openai-compatible:m"),
    ]
    outputs.append(drp_here("doctor"))
    assert sum(SECRET in str((request.headers, request.query)) for request in outside.asked("/")) > 5
    seen = {n: (done.stdout + done.stderr).encode() for n, done in enumerate(outputs)}
    seen |= {str(path): path.read_bytes() for path in home.parent.rglob("*") if path.is_file()}
    with Store() as store:
        bundle = zipfile.ZipFile(io.BytesIO(export(store, json.loads(outputs[0].stdout)["run_id"], "bundle").content))
    seen |= {name: bundle.read(name) for name in bundle.namelist()}
    assert [name for name, content in seen.items() if SECRET.encode() in content] == []
