"""The nodes. `python -m preact_nav_ros.nodes NAME` and `ros2 run preact_nav NAME` each run one."""

import importlib
import os
import signal
import sys
import traceback
from typing import NoReturn

from preact_nav_core.errors import PreactError
from preact_nav_ros import needs_ros
from preact_nav_ros.middleware import make_room_for_images

_WITHOUT_MODELS = ("follower", "brake", "recorder", "referee", "sim")


def main(name: str) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if name in _WITHOUT_MODELS:
        # Their arrays are small, and idle threads of these pools would spin on the cores that the models need.
        os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
    make_room_for_images()
    status = 1
    try:
        with needs_ros():
            from preact_nav_ros.managed import run

            module = importlib.import_module(f"{__name__}.{name}")
        status = run(getattr(module, f"{name.title().replace('_', '')}Node"))
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except (PreactError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
    except Exception:  # noqa: BLE001 - a bug, shown in full
        traceback.print_exc()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # a model may still be busy in a worker thread
