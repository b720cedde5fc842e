// The panels of one episode and one decision.

const seconds = (value) => (value < 1 ? `${Math.round(value * 1000)} ms` : `${value.toFixed(1)} s`);
const words = (name) => name.toLowerCase().replaceAll("_", " ");
const badge = (text, kind = text) => html("span", { class: `badge ${kind}` }, words(text));
const quiet = (text) => html("span", { class: "quiet" }, text);
const entry = (...children) => html("div", { class: "entry" }, children);
const empty = (text) => html("p", { class: "empty" }, text);
const actionName = (index) => (index ? `Revision ${index}` : "Policy");
const SOURCES = { measurement: "by measurement", memory: "by the costmap", vlm: "by the VLM", preview: "by the preview" };
const ENDINGS = { right: "SUPPORTED", wrong: "CONTRADICTED", unchecked: "" };
const pathLength = (points) => points.reduce((sum, point, i) => sum + (i ? distance(point, points[i - 1]) : 0), 0);

function fields(values) {
  const given = Object.entries(values).filter(([, value]) => value && value !== "NONE" && value !== "NOT_PROVIDED");
  const rows = given.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]);
  return rows.length > 0 && html("dl", { class: "fields" }, rows);
}

function showEpisode(listed, { line: record, steps, understood, goal_picture: picture }) {
  fill("goal", listed.goal || listed.id);
  fill("understood", understood && quiet(`Understood: ${understood}`));
  const { kind, label, detail } = listed.ending;
  fill("ending", html("span", { class: `badge ${ENDINGS[kind]}` }, label), detail);
  byId("why").hidden = !steps.some((step) => step.tags.includes("stopped"));
  byId("preview").hidden = !steps.some((step) => step.tags.includes("previewed"));
  byId("goal-picture").hidden = !picture;
  if (picture) byId("goal-picture").src = picture;
  const path = record.path_m?.length ? record.path_m : steps.map((step) => step.pose);
  const goal = !record.is_absent && record.reference_m?.at(-1);
  const times = steps.map((step) => step.seconds).sort((a, b) => a - b);
  const figures = {
    Decisions: String(steps.length),
    Travelled: `${pathLength(path).toFixed(1)} m`,
    "Ended from goal": goal && path.length > 0 && `${distance(goal, path.at(-1)).toFixed(1)} m`,
    "Median time to act": times.length > 0 && seconds(times[times.length >> 1]),
  };
  const tile = ([name, value]) => value && html("div", {}, html("dt", {}, name), html("dd", {}, value));
  fill("figures", Object.entries(figures).map(tile));
}

function showPreview(decision, chosen) {
  const previewed = [...decision.previews.keys()].filter((index) => decision.previews[index].length);
  chosen ??= previewed.includes(decision.executed_index) ? decision.executed_index : previewed.at(-1);
  const choice = (index) => {
    const button = html("button", { "aria-pressed": index === chosen }, actionName(index));
    button.onclick = () => showPreview(decision, index);
    return button;
  };
  fill("predicted-note", previewed.length > 1 ? previewed.map(choice) : previewed.map((i) => `along ${i ? words(actionName(i)) : "the policy's path"}`));
  const frame = ({ picture, fraction }) =>
    html("div", {}, html("img", { src: picture, alt: "" }), html("span", {}, `${Math.round(100 * fraction)}%`));
  const frames = previewed.length > 0 && html("div", { class: "frames" }, decision.previews[chosen].map(frame));
  fill("predicted", frames || empty("No preview was made."));
}

function showPictures(decision, following) {
  const [width, height] = decision.seen.size_px;
  byId("viewer").style.setProperty("--aspect", Math.min(1.8, Math.max(1, width / height)));
  fill("seen", cameraView(decision));
  fill("proposed", planView(decision));
  fill("ground-name", decision.is_costmap ? "Costmap" : "Free space");
  showPreview(decision);
  const next = following?.view && html("img", { src: following.view, alt: "The next decision's view" });
  fill("came-next", next || empty("The picture was not kept."));
  byId("after").hidden = !following;
  const [here, there] = [decision, following ?? decision].map(({ pose }) => [pose.x_m, pose.y_m]);
  fill("next-note", following && `${distance(here, there).toFixed(1)} m on, ${seconds(following.stamp_s - decision.stamp_s)} later`);
}

function showReviews(decision, following) {
  const review = (each) => [
    html("p", {}, badge(each.verdict), quiet(SOURCES[each.source] ?? each.source)),
    html("p", {}, each.reason),
    fields({
      Expects: each.expected,
      Asks: each.question,
      Preview: each.prediction_quality !== "NOT_PROVIDED" && words(each.prediction_quality),
      Clear: each.clear_m > 0 && `${each.clear_m.toFixed(1)} m`,
    }),
  ];
  const attempt = (reviews, index) => {
    const revision = decision.revisions[index];
    const selected = index === decision.executed_index && !decision.held && quiet(" · taken");
    return entry(
      html("p", {}, html("b", {}, actionName(index)), selected),
      revision && fields({ Why: !revision.reason.includes(decision.reviews[index - 1].at(-1).reason) && revision.reason, Grounds: revision.grounding, Confidence: words(revision.confidence) }),
      reviews.map(review),
    );
  };
  const turn = degrees(decision.turn_rad);
  const feedback = following?.feedback;
  fill(
    "reviews",
    decision.warnings.map((warning) => entry(html("p", { class: "warning" }, warning))),
    decision.reviews.length ? decision.reviews.map(attempt) : entry(quiet("Nothing was reviewed.")),
    entry(
      fields({
        "Cut short": !decision.held && decision.reason,
        Turned: turn !== 0 && `${Math.abs(turn).toFixed(0)}° to the ${turn > 0 ? "right" : "left"}`,
        "Stop score": decision.stop_score?.toFixed(2),
      }),
    ),
    feedback && entry(html("p", {}, html("b", {}, "After the move "), badge(feedback.verdict)), html("p", {}, feedback.reason)),
  );
}

function showInstruction({ instruction }) {
  const state = (index) => (index < instruction.current ? "done" : index === instruction.current ? "now" : "");
  const step = (text, index) => html("li", { class: state(index) }, text);
  fill("steps", instruction?.steps.map(step));
  byId("steps").hidden = !instruction;
}

function showGrounds({ grounds, taken, stop_score: score, stopped }) {
  byId("arrival").hidden = !stopped;
  const given = grounds?.length ? grounds : [`Its stop score was ${score?.toFixed(2)}. This run recorded no more.`];
  fill("grounds", stopped && given.map((each) => html("li", {}, each)));
  byId("taken").hidden = !taken;
  if (taken) byId("taken").src = taken;
}

function showCandidates({ candidates }) {
  const candidate = (each) =>
    entry(
      html("p", {}, html("b", { class: `key ${each.colour}` }), html("b", {}, `${each.label} ${Math.round(100 * each.probability)}%`)),
      html("p", {}, quiet(present([each.where, each.sign && `sign “${each.sign}”`, each.note]).join(" · "))),
    );
  fill("candidates", candidates.length ? candidates.map(candidate) : quiet("None."));
}

function showMemory({ memory: { subgoal, experience } }) {
  const record = (each) =>
    html("p", {}, badge(each.feedback.verdict), quiet(`decision ${each.source_step + 1}, moved ${each.progress_m.toFixed(1)} m`), html("br", {}), each.feedback.reason);
  const goal =
    subgoal &&
    entry(
      html("p", {}, html("b", {}, subgoal.objective)),
      html("p", {}, badge(subgoal.status), quiet(`since decision ${subgoal.created_step + 1}, ${subgoal.progress_m.toFixed(1)} m on`)),
      fields({ Intent: subgoal.intent, Anchor: subgoal.anchor, "Done when": subgoal.completion, Question: subgoal.question }),
    );
  fill("memory", goal || entry(quiet("No subgoal.")), experience.length > 0 && entry(experience.map(record)));
}

function showTimings({ timings_s: stages, time_to_act_s: total }) {
  const row = ([stage, spent]) =>
    html("p", { class: "timing" }, html("span", {}, stage), html("i", { style: `width: ${(100 * spent) / total}%` }), html("span", {}, seconds(spent)));
  fill("timings", entry(Object.entries(stages).map(row)), entry(fields({ "Time to act": seconds(total) })));
}

function showCalls({ calls }) {
  const call = (each) => {
    const cost = ` ${seconds(each.seconds)} · ${each.images} images · ${each.prompt_tokens} + ${each.reply_tokens} tokens `;
    const heading = html("summary", {}, html("b", {}, each.operation), quiet(cost), each.failure && badge(each.failure, "CONTRADICTED"));
    return entry(html("details", {}, heading, html("pre", {}, each.prompt)), html("pre", {}, each.reply || each.error));
  };
  fill("calls", calls.length ? calls.map(call) : quiet("The VLM was not asked."));
}
