"""Downloads the cpu profile's models: their settings and safetensors weights, and none of their other formats.

With --vlm, also the one that only `paper` mode and the tests need.
"""

import sys

from preact_nav_core.devices import huggingface_hub
from preact_nav_core.perception.perceiver import Perceiver
from preact_nav_core.settings import load_settings

settings = load_settings("cpu")
names = [value for key, value in settings.flat().items() if key.startswith("perception.") and key.endswith("_model")]
if "--vlm" in sys.argv:
    names.append(settings.reasoner.model)
for name in filter(None, names):
    print(f"Fetching {name}", flush=True)
    try:
        huggingface_hub.snapshot_download(
            name, allow_patterns=["*.json", "*.jinja", "*.model", "*.safetensors", "*.txt"], ignore_patterns=["*/*"]
        )
    except Exception as error:  # noqa: BLE001 - the hub's client raises many kinds
        sys.exit(f"The model '{name}' could not be fetched: {error} Run `make setup` again while online.")

print("Preparing them, and the words that a goal is set against", flush=True)
Perceiver(settings).load()
