// Elements and pictures. Text enters the page only through `append`, so it is never read as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const block = (id) => JSON.parse(byId(id).textContent);
const degrees = (radians) => (radians * 180) / Math.PI;
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of present(children)) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function fill(id, ...children) {
  byId(id).replaceChildren();
  build(byId(id), {}, children);
}

const line = (points, kind) => svg("polyline", { points: points.join(" "), class: kind });
const circle = ([cx, cy], r, kind) => svg("circle", { cx, cy, r, class: kind });
const placed = ([x, y, yaw], ...children) =>
  svg("g", { transform: `translate(${x} ${y}) rotate(${degrees(yaw)})` }, children);

function moved([x, y], [originX, originY, yaw]) {
  return [originX + x * Math.cos(yaw) - y * Math.sin(yaw), originY + x * Math.sin(yaw) + y * Math.cos(yaw)];
}

// Shapes and labels over a background. Pixel centres are at whole numbers.
function sketch({ size_px: [width, height], em, shapes, labels }, background) {
  const shape = ([style, colour, points]) =>
    ["band", "solid"].includes(style)
      ? svg("polygon", { points: points.join(" "), class: `${style} ${colour}` })
      : [!["faint", "leader"].includes(style) && line(points, `casing ${style}`), line(points, `stroke ${style} ${colour}`)];
  const label = ([rows, colour, [x, y, wide, tall]]) => {
    const padding = em.padding * em.font_px;
    const longest = rows.reduce((most, row) => (row.length > most.length ? row : most));
    // The plate was measured in another font.
    const fitted = (row) => (row === longest ? { textLength: wide - 2 * padding, lengthAdjust: "spacingAndGlyphs" } : {});
    const text = (row, i) => svg("text", { x: x + padding, y: y + (i + 0.5) * em.row * em.font_px, ...fitted(row) }, row);
    const plate = svg("rect", { x, y, width: wide, height: tall, rx: 3 });
    return svg("g", { class: `label ${colour || "bare"}`, "font-size": 0.92 * em.font_px }, plate, rows.map(text));
  };
  // The inner one clips what lies outside the picture.
  const picture = svg("svg", { width, height, viewBox: [-0.5, -0.5, width, height] }, background, shapes.map(shape), labels.map(label));
  return svg("svg", { viewBox: [0, 0, width, height] }, picture);
}

function cameraView({ seen, view }) {
  const [width, height] = seen.size_px;
  return sketch(seen, view && svg("image", { href: view, x: -0.5, y: -0.5, width, height, preserveAspectRatio: "none" }));
}

function planView(decision) {
  const { px_per_m: scale, robot_px: at } = decision.window;
  return sketch(decision.plan, svg("g", { transform: `translate(${at}) scale(${scale} ${-scale})` }, ground(decision)));
}

// The next three draw in the robot's frame: x right, y forward.
function ground({ ground: grid }) {
  if (!grid) return null;
  const half = grid.reach_m + 0.05;
  return svg("image", { href: grid.picture, x: -half, y: -half, width: 2 * half, height: 2 * half, class: "cells" });
}

const robot = (size) =>
  svg("polygon", { points: [0, size, 0.7 * size, -0.8 * size, 0, -0.4 * size, -0.7 * size, -0.8 * size], class: "solid plain" });

function fieldOfView(decision, reach) {
  const [x, y] = [reach * Math.sin(decision.fov_rad / 2), reach * Math.cos(decision.fov_rad / 2)];
  return svg("path", { d: `M0 0L${x} ${y}A${reach} ${reach} 0 0 1 ${-x} ${y}Z`, class: "field" });
}

// Draws what stays the same through an episode, and returns how to draw a decision on it and to find a click.
function routeMap(episode) {
  const { reference_m: reference = [], path_m: truePath = [], map_extent_m: extent } = episode.line;
  const spots = episode.steps.map((step) => moved(step.pose, episode.origin));
  const goal = episode.line.is_absent ? null : reference.at(-1) ?? (episode.goal_m && moved(episode.goal_m, episode.origin));
  const points = [...reference, ...episode.recorded_m, ...truePath, ...spots, ...(goal ? [goal] : [])];
  const [[x0, x1], [y0, y1]] = [0, 1].map((axis) =>
    [Math.min, Math.max].map((pick) => points.reduce((best, p) => pick(best, p[axis]), points[0]?.[axis] ?? 0)),
  );
  const size = 1.15 * Math.max(x1 - x0, y1 - y0) + 8;
  const [left, bottom] = [(x0 + x1 - size) / 2, (y0 + y1 - size) / 2];
  const bar = [5, 2, 1].map((n) => n * 10 ** Math.floor(Math.log10(size / 3))).find((n) => n <= size / 3);
  const [under, over] = [svg("g", {}), svg("g", {})];
  const background =
    episode.map &&
    svg("image", {
      href: episode.map, x: extent[0], y: -extent[3], width: extent[2] - extent[0], height: extent[3] - extent[1],
      transform: "scale(1 -1)", preserveAspectRatio: "none", opacity: 0.6,
    });
  const dotRadius = size / (spots.length > 100 ? 170 : 90);
  const world = svg(
    "g", { transform: "scale(1 -1)" },
    background, under, line(reference, "reference"), line([truePath, episode.recorded_m, spots].find((each) => each.length) ?? [], "travelled"),
    spots.map((spot, index) => circle(spot, dotRadius, `dot ${episode.steps[index].verdict}`)),
    goal && circle(goal, size / 36, "mark goal"), over,
    line([0, bar].map((x) => [left + size / 25 + x, bottom + size / 25]), "scale"),
  );
  const label = { x: left + size / 25, y: -bottom - size / 16, "font-size": size / 24, fill: "#fff" };
  byId("map").setAttribute("viewBox", [left, -bottom - size, size, size]);
  fill("map", world, svg("text", label, `${bar} m`));
  const keys = {
    travelled: "travelled",
    reference: reference.length > 0 && "reference",
    goal: goal && (reference.length > 0 ? "true goal" : "given position"),
    candidate: "candidate",
  };
  fill("map-legend", Object.entries(keys).map(([key, name]) => name && html("span", { class: `key ${key}` }, name)));

  return {
    show(decision) {
      const { x_m, y_m, yaw_rad } = decision.pose;
      const local = (...children) => placed([x_m, y_m, yaw_rad - Math.PI / 2], children);
      under.replaceChildren(placed(episode.origin, !episode.map && local(ground(decision))));
      const here = local(fieldOfView(decision, size / 7), robot(size / 36));
      const places = decision.candidates.map((each) => circle(each.position_m, size / 70, `mark ${each.colour}`));
      over.replaceChildren(placed(episode.origin, places, here));
    },
    nearest(event) {
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(world.getScreenCTM().inverse());
      return spots.reduce((best, spot, i) => (distance(spot, [x, y]) < distance(spots[best], [x, y]) ? i : best), 0);
    },
  };
}

function timeline(steps, isWanted) {
  const slowest = steps.reduce((most, step) => Math.max(most, step.seconds), 0.001);
  const gap = steps.length > 200 ? 0 : Math.min(0.1, steps.length / 600);
  const bars = steps.map((step, index) => {
    // The root keeps one slow decision from flattening the rest.
    const height = 0.25 + 0.75 * Math.sqrt(step.seconds / slowest);
    const bar = (tall, kind) => svg("rect", { x: index + gap, y: 1 - tall, width: 1 - 2 * gap, height: tall, class: kind });
    return svg("g", { class: isWanted(step) ? "" : "muted" }, bar(height, step.verdict), step.held && bar(0.14, "held"));
  });
  byId("timeline").setAttribute("viewBox", [0, 0, Math.max(1, steps.length), 1]);
  fill("timeline", bars, svg("rect", { id: "cursor", class: "cursor", y: -0.05, width: 1, height: 1.1 }));
}
