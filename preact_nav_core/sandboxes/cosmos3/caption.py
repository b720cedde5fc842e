"""The JSON caption that Cosmos3 was trained on. diffusers builds it from plain text, and vLLM-Omni does not."""

import json

# The model's fixed value for `ego_view`, so it must match to the letter.
_EGO_FRAMING = "This video is captured from a first-person perspective looking at the scene."
_SHAPES = ((1, 1), (4, 3), (3, 4), (16, 9), (9, 16))


def caption(description: str, size: tuple[int, int], frames: int, fps: int) -> str:
    """For a video of less than a minute."""
    width, height = size
    wide, high = min(_SHAPES, key=lambda shape: abs(shape[0] / shape[1] - width / height))
    return json.dumps(
        {
            "cinematography": {"framing": _EGO_FRAMING},
            "actions": [{"time": f"0:00-0:{round(frames / fps):02d}", "description": description}],
            "duration": f"{frames // fps}s",
            "fps": float(fps),
            "resolution": {"H": height, "W": width},
            "aspect_ratio": f"{wide},{high}",
        }
    )
