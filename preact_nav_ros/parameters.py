"""The settings as a node's ROS parameters."""

from collections.abc import Mapping
from typing import Any, get_args

from pydantic.fields import FieldInfo
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor

from preact_nav_core.settings import Settings, load_settings

Arguments = Mapping[str, tuple[object, str]]  # parameters that are not settings: each one's default and description

_ROS_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides.")


def declare_parameters(
    node: Any, arguments: Arguments, adjustable: Mapping[str, str]
) -> tuple[Settings, dict[str, Any]]:
    """The settings, and the values of the arguments.

    Values pass through the settings' own checks, so `1` is as good as `1.0` and a typo gets a suggestion.
    """
    given = {
        key: parameter.value
        for key, parameter in node.get_parameters_by_prefix("").items()
        if not key.startswith(_ROS_PARAMETERS)
    }
    for key in given:
        node.undeclare_parameter(key)
    profile = {"profile": ("cpu", "A built-in profile or a YAML file, under the other parameters.")}
    own = {}
    for key, (default, description) in (profile | dict(arguments)).items():
        own[key] = given.pop(key, default)
        descriptor = ParameterDescriptor(description=description, read_only=True)
        node.declare_parameter(key, own[key], descriptor, ignore_override=True)
    settings = load_settings(str(own["profile"])).changed(given)
    values = settings.flat()
    for key, field in Settings.definitions().items():
        descriptor = _descriptor(field)
        if key in adjustable:
            descriptor.read_only, descriptor.additional_constraints = False, adjustable[key]
        node.declare_parameter(key, values[key], descriptor, ignore_override=True)
    return settings, own


def _descriptor(field: FieldInfo) -> Any:
    """Read-only: parts are built from the settings once, so a later change would only seem to work."""
    descriptor = ParameterDescriptor(description=field.description or "", read_only=True)
    bounds = {
        name: getattr(rule, name) for rule in field.metadata for name in ("gt", "ge", "lt", "le") if hasattr(rule, name)
    }
    low, high = bounds.get("ge", bounds.get("gt")), bounds.get("le", bounds.get("lt"))
    if low is not None and high is not None and field.annotation is float:
        descriptor.floating_point_range = [FloatingPointRange(from_value=float(low), to_value=float(high))]
    elif low is not None and high is not None and field.annotation is int:
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    elif choices := get_args(field.annotation):
        descriptor.additional_constraints = f"One of: {', '.join(map(str, choices))}"
    return descriptor
