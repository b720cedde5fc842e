"""Messages given as nested dicts, as the bytes that ROS 2 sends."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore

_ARRAY_TYPES = {"byte": "uint8", "char": "uint8"}


class Encoder:
    def __init__(self) -> None:
        self.types = get_typestore(Stores.ROS2_JAZZY)

    def encode(self, kind: str, fields: Mapping[str, Any]) -> bytes:
        """A message of a type such as 'nav_msgs/msg/Path'. Fields that are left out are zero."""
        return bytes(self.types.serialize_cdr(self._message(kind, fields), kind))

    def definition(self, kind: str) -> str:
        return self.types.generate_msgdef(kind, ros_version=2)[0]

    def _message(self, kind: str, fields: Mapping[str, Any]) -> Any:
        declared = dict(self.types.fielddefs[kind][1])
        if unknown := fields.keys() - declared.keys():
            raise KeyError(f"{kind} has no field {sorted(unknown)}")
        if kind == "geometry_msgs/msg/Quaternion" and not fields:
            fields = {"w": 1.0}
        return self.types.types[kind](**{name: self._value(node, fields.get(name)) for name, node in declared.items()})

    def _value(self, node: Any, value: Any) -> Any:
        form, detail = node
        if form == Nodetype.NAME:
            return self._message(detail, value or {})
        if form == Nodetype.BASE:
            return value if value is not None else "" if detail[0] == "string" else 0
        item, length = detail
        if value is None:
            value = [self._value(item, None) if item[0] == Nodetype.BASE else {}] * (length * (form == Nodetype.ARRAY))
        if item[0] == Nodetype.NAME or item[1][0] == "string":
            return [self._value(item, each) for each in value]
        dtype = _ARRAY_TYPES.get(item[1][0], item[1][0])
        return np.frombuffer(value, dtype) if isinstance(value, bytes) else np.asarray(value, dtype).ravel()
