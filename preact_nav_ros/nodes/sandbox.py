"""Serves previews from the world model that `sandbox.name` names."""

from typing import Any

import numpy as np
from preact_nav.action import Predict
from preact_nav.msg import Heartbeat
from rclpy.action import ActionServer, CancelResponse

from preact_nav_core.errors import PreactError
from preact_nav_core.harness.seams import Sandbox
from preact_nav_core.sandboxes import load_sandbox
from preact_nav_ros import convert
from preact_nav_ros.managed import ManagedNode
from preact_nav_ros.topics import LATEST, advertise

_HEARTBEAT_S = 0.5  # no stop depends on it
_KEEP_RESULTS_S = 5  # rclpy's 15 minutes would hold every request's images


class SandboxNode(ManagedNode):
    def __init__(self) -> None:
        super().__init__("sandbox")
        self._sandbox: Sandbox | None = None
        heartbeat = advertise(self, Heartbeat, "sandbox/heartbeat", LATEST)
        self.every(_HEARTBEAT_S, lambda: heartbeat.publish(Heartbeat(ready=self.active)))
        ActionServer(
            self,
            Predict,
            "sandbox/predict",
            self._serve,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            result_timeout=_KEEP_RESULTS_S,
        )

    def load(self) -> None:
        wanted = self.settings.harness.sandbox and self.settings.harness.mode != "off"
        self._sandbox = load_sandbox(self.settings) if wanted else None

    def unload(self) -> None:
        self._sandbox = None

    async def _serve(self, handle: Any) -> Any:
        try:
            result = await self.in_background(lambda: self._predict(handle))
        except Exception as error:  # noqa: BLE001 - a user's sandbox may raise anything, and it only costs a preview
            result = Predict.Result(error_msg=self.explain(error))
        (handle.canceled if handle.is_cancel_requested else handle.abort if result.error_msg else handle.succeed)()
        return result

    def _predict(self, handle: Any) -> Any:
        def progress(fraction: float) -> None:
            if handle.is_cancel_requested or not self.active:
                raise PreactError("The preview was cancelled.")
            handle.publish_feedback(Predict.Feedback(fraction_done=float(fraction)))

        sandbox, request = self._sandbox, handle.request
        if not (self.active and sandbox):
            raise PreactError("The sandbox node is not active, or its settings turn previews off.")
        progress(0.0)
        rollout = sandbox.predict(
            convert.observation_from(request.observation), convert.move_from(request.move), progress
        )
        return Predict.Result(
            frames=[convert.image_to(rgb) for rgb in rollout.frames],
            known=[convert.image_to(mask.astype(np.uint8) * 255, "mono8") for mask in rollout.known or ()],
            forecasts=[convert.forecast_to(each) for each in rollout.forecasts or ()],
            has_forecasts=rollout.forecasts is not None,
        )
