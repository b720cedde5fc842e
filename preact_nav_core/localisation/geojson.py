"""Reads the polygons of a GeoJSON file (RFC 7946)."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from preact_nav_core.errors import PreactError

_LONGITUDE_LATITUDE = ("CRS84", ":4326")  # how the older format's `crs` ends when it changes nothing
_PARTS = {"FeatureCollection": "features", "GeometryCollection": "geometries"}


def read_polygons(path: Path, *, in_degrees: bool) -> list[Any]:
    """Nothing is skipped or mended: a zone that was silently left out would be driven through."""
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise PreactError(f"The fence {path} cannot be read: {error.strerror}. Give its full path.") from error
    except (ValueError, RecursionError) as error:
        raise PreactError(f"The fence {path} is not JSON: {error}. Save it as GeoJSON.") from error
    try:
        if in_degrees:
            _check_reference_system(content)
        polygons = [_polygon(rings, number) for number, rings in enumerate(_rings_in(content), 1)]
    except PreactError as error:
        raise PreactError(f"The fence {path} cannot be used. {error}") from error
    if not polygons:
        raise PreactError(f"The fence {path} has no polygon. Draw one, or remove the setting that names the file.")
    return polygons


def _check_reference_system(content: Any) -> None:
    system = content.get("crs") if isinstance(content, dict) else None
    if system and not any(name in str(system) for name in _LONGITUDE_LATITUDE):
        raise PreactError(f"Its crs is {json.dumps(system)[:120]}. Export it in WGS 84 (EPSG:4326).")


def _rings_in(item: Any) -> Iterator[Any]:
    """Those of each polygon."""
    kind = str(item.get("type")) if isinstance(item, dict) else None
    if kind == "Feature":
        yield from _rings_in(item.get("geometry"))
    elif kind in _PARTS:
        for each in _list_in(item, _PARTS[kind]):
            yield from _rings_in(each)
    elif kind == "MultiPolygon":
        yield from _list_in(item, "coordinates")
    elif kind == "Polygon":
        yield _list_in(item, "coordinates")
    else:
        found = f"the type {kind}" if kind else json.dumps(item)[:60]
        raise PreactError(f"It has {found} where a Polygon or a MultiPolygon should be. Remove that, or redraw it.")


def _list_in(item: dict[str, Any], key: str) -> list[Any]:
    if not isinstance(found := item.get(key), list):
        raise PreactError(f'Its {item["type"]} has no list of "{key}".')
    return found


def _polygon(rings: Any, number: int) -> Any:
    try:
        outer, *holes = (np.array([_position(each) for each in ring]) for ring in rings)
        polygon = shapely.Polygon(outer, holes)
    except (TypeError, ValueError, OverflowError, shapely.errors.ShapelyError) as error:
        raise PreactError(f"Polygon {number} needs a list of rings, each of three or more corners.") from error
    if polygon.is_empty or not polygon.is_valid:
        why = "it is empty" if polygon.is_empty else shapely.is_valid_reason(polygon)
        raise PreactError(f"Polygon {number} has no clear inside ({why}). Redraw it with edges that do not cross.")
    return polygon


def _position(numbers: Any) -> tuple[float, float]:
    """A third number is a height."""
    is_sized = isinstance(numbers, list) and 2 <= len(numbers) <= 4
    if not (is_sized and all(type(each) in (int, float) and abs(each) < math.inf for each in numbers[:2])):
        raise PreactError(
            f"It has {json.dumps(numbers)[:60]} where a corner should be. "
            "A polygon needs rings of corners, as in [[[0, 0], [5, 0], [5, 5], [0, 0]]]."
        )
    return float(numbers[0]), float(numbers[1])
