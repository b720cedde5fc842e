"""Going round people and animals, or waiting for them, before the guard has to brake."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from preact_nav_core.geometry import Action, Floats, length_m, resample
from preact_nav_core.geometry.arcs import ARC_STEP_M
from preact_nav_core.harness.records import Attempt, Context, Review, Rollout
from preact_nav_core.harness.remarks import whereabouts
from preact_nav_core.observation import Forecast
from preact_nav_core.planning.encounters import Encounters
from preact_nav_core.planning.plan import Plan, gain_along_m
from preact_nav_core.planning.stall import Stall
from preact_nav_core.settings import Settings

# By trial on development towns.
_MAY_MEET_M = 0.5  # beyond the guard's margin
_WAITS_S = (1.0, 2.0, 3.0)
_MOST_WAITS = 3  # in a row. Then the guard takes over, or a stream of people would end the trip as blocked.
_PIECES_M = (0.8, 1.2, 1.8, 2.5)
_IN_THE_WAY_M = 2.0  # what it costs, in metres of progress, to make somebody stop
_WORTH_MOVING_M = 0.3


class GivingWay:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._has_forecasts = settings.harness.sandbox
        self.reset()

    def reset(self) -> None:
        self._standing = Stall()
        self._step, self._has_stood_enough = -1, False

    def doubt(self, context: Context, action: Action, measured: Review) -> Review | None:
        """A review that asks for a preview, if a mover may meet the path."""
        encounter = self._encounters(context, None).first_on(action.path_m, wider_m=_MAY_MEET_M)
        if encounter is None:
            return None
        reason = f"Something moves {whereabouts(encounter.now_m)}, and may meet the path."
        question = "Where will it be when the robot gets there?"
        return replace(measured, verdict="UNRESOLVED", reason=reason, query_useful=True, question=question)

    def objection(self, context: Context, action: Action, measured: Review, rollout: Rollout) -> Review | None:
        """A contradiction, if the preview shows that the guard would have to brake."""
        if rollout.forecasts is None:
            self._has_forecasts = False  # a video model's seconds would be spent in vain
        encounters = self._encounters(context, rollout)
        encounter = encounters.first_on(action.path_m)
        if encounter is None:
            return None
        wait_s = next((each for each in _WAITS_S if not encounters.first_on(action.path_m, each)), _WAITS_S[-1])
        how_near = f"come within {encounter.gap_m:.1f} m of" if encounter.gap_m >= 0.05 else "meet"
        reason = f"What moves {whereabouts(encounter.now_m)}, would {how_near} the robot in {encounter.in_s:.0f} s."
        return replace(
            measured,
            verdict="CONTRADICTED",
            reason=reason,
            source="preview",
            prediction_quality="COHERENT",
            wait_s=wait_s,
        )

    def meets(self, context: Context, action: Action) -> bool:
        return self._encounters(context, None).first_on(action.path_m) is not None

    def ways_round(
        self, context: Context, contradicted: Attempt, plan: Plan, paths_m: Iterable[Floats]
    ) -> Iterator[Floats]:
        """Those of the paths, or their beginnings, that meet nobody and do better than waiting. The best is first."""
        encounters = self._encounters(context, contradicted.rollout)
        wanted_m = resample(contradicted.action.path_m, ARC_STEP_M)

        def merit_m(path_m: Floats) -> float:
            gain_m = plan.gain_m(path_m) if plan.leads else gain_along_m(wanted_m, path_m)
            return gain_m - _IN_THE_WAY_M * encounters.ends_in_the_way(path_m)

        pieces_m = [piece_m for path_m in paths_m for piece_m in _with_beginnings(path_m)]
        least_m = merit_m(pieces_m[0][:1]) + _WORTH_MOVING_M
        for merit, piece_m in sorted(((merit_m(each), each) for each in pieces_m), key=lambda each: -each[0]):
            if merit >= least_m and not encounters.first_on(piece_m):
                yield piece_m

    def _encounters(self, context: Context, rollout: Rollout | None) -> Encounters:
        """By the preview, or else by the tracks."""
        observation = context.observation
        forecasts: Sequence[Forecast] = ()
        if self._has_forecasts and not self._has_waited_enough(context):
            forecasts = [Forecast.of(each) for each in observation.percept.movers]
            if rollout:
                forecasts = rollout.forecasts or ()
        return Encounters(forecasts, observation.frame.pose, self._settings)

    def _has_waited_enough(self, context: Context) -> bool:
        if context.step != self._step:
            self._step = context.step
            self._has_stood_enough = self._standing.count(context.observation.frame.pose) > _MOST_WAITS
        return self._has_stood_enough


def with_movers_clear(measured: Review) -> Review:
    reason = f"{measured.reason} In the preview, what moves keeps clear of it."
    return replace(measured, reason=reason, source="preview", prediction_quality="COHERENT")


def _with_beginnings(path_m: Floats) -> list[Floats]:
    shorter_m = (each_m for each_m in _PIECES_M if each_m < length_m(path_m))
    return [path_m, *(path_m[: round(each_m / ARC_STEP_M) + 1] for each_m in shorter_m)]
