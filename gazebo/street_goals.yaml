# Goals in street.sdf, for `preact-nav referee`. docs/gazebo.md lists the keys.
max_decisions: 30
goals:
  - id: bench
    text: Go to the bench
    start: {x_m: 0, y_m: 0}
    box_m: [[11.1, -2.05], [12.9, -1.55]]
  - id: pharmacy
    text: Go past the bakery and stop at the pharmacy
    start: {x_m: 0, y_m: 0}
    box_m: [[15, 2.5], [25, 8.5]]
    via_m: [[10, 0]]
  - id: name
    text: Take this to Rossi's
    start: {x_m: 26, y_m: 0}
    box_m: [[35, 2.5], [45, 8.5]]
  - id: door
    text: Stop at the red door
    start: {x_m: 39, y_m: 0, yaw_deg: 180}
    point_m: [27.5, 2.5]
  - id: absent
    text: Go to the fountain
    start: {x_m: 0, y_m: 0}
    absent: true
    may_cross: true
    max_decisions: 100
