// Which decision is shown, and the ways to change that.

const episodes = block("index");
const filters = [...document.querySelectorAll("[data-tag]")];
const isOn = (button) => button.getAttribute("aria-pressed") === "true";
const isWanted = (step) => !filters.some(isOn) || filters.some((f) => isOn(f) && step.tags.includes(f.dataset.tag));
const panels = [showInstruction, showGrounds, showPictures, showReviews, showCandidates, showMemory, showTimings, showCalls];
let number, steps, map, at, playing, linking;

function openEpisode(wanted, step) {
  if (!episodes[wanted]) return;
  showMissing(null);
  number = byId("episodes").selectedIndex = wanted;
  const episode = block(episodes[number].block);
  steps = episode.steps;
  showEpisode(episodes[number], episode);
  map = routeMap(episode);
  for (const filter of filters) {
    const count = steps.filter((each) => each.tags.includes(filter.dataset.tag)).length;
    filter.textContent = `${filter.dataset.tag} ${count}`;
    filter.disabled = !count;
    if (!count) filter.setAttribute("aria-pressed", false);
  }
  timeline(steps, isWanted);
  for (const part of document.querySelectorAll("nav, .decision, #arrival, #steps")) part.hidden = !steps.length;
  fill("headline", "No decision was recorded.");
  show(Math.max(0, steps.findIndex((each) => String(each.step) === step)));
}

// Another episode in its place would pass for the one that was asked for.
function showMissing(id) {
  fill("missing-id", id);
  byId("missing").hidden = id === null;
  for (const part of document.querySelectorAll(".episode, #shown")) part.hidden = id !== null;
  if (id === null) return;
  byId("chooser").hidden = false;
  byId("episodes").selectedIndex = number = -1;
  steps = [];
}

function show(index) {
  if (!steps[index]) return;
  at = index;
  const [decision, following] = [at, at + 1].map((i) => steps[i] && block(`${episodes[number].block}-${i}`));
  fill("position", `Decision ${decision.step + 1} of ${steps.at(-1).step + 1}`);
  fill("headline", decision.headline);
  byId("cursor").setAttribute("x", at);
  map.show(decision);
  for (const panel of panels) panel(decision, following);
}

// Keeps the address a link to what is shown. Browsers limit how often it may change.
function link() {
  clearTimeout(linking);
  if (!episodes[number]) return;
  const { id: episode, method } = episodes[number];
  const fragment = new URLSearchParams({ episode, method, step: steps[at]?.step ?? 0 });
  linking = setTimeout(() => history.replaceState(null, "", `#${fragment}`), 300);
}

function go(index) {
  show(index);
  link();
  return index >= 0;
}

function goToEpisode(wanted) {
  openEpisode(wanted);
  link();
}

function follow() {
  clearTimeout(linking);
  const asked = new URLSearchParams(location.hash.slice(1));
  const found = episodes.findIndex((each) => each.id === asked.get("episode") && each.method === (asked.get("method") ?? each.method));
  if (found >= 0) openEpisode(found, asked.get("step"));
  else if (asked.has("episode")) showMissing(present([asked.get("episode"), asked.get("method")]).join(" · "));
  else if (number === undefined) openEpisode(0, asked.get("step"));
  if (asked.has("episode") && byId("summary")) byId("viewer").scrollIntoView();
}

const forward = () => go(steps.findIndex((step, index) => index > at && isWanted(step)));
const back = () => go(steps.findLastIndex((step, index) => index < at && isWanted(step)));
const first = () => go(steps.findIndex(isWanted));

function play() {
  if (!playing && at >= steps.findLastIndex(isWanted)) first();
  playing = playing ? clearInterval(playing) : setInterval(() => forward() || play(), 600);
  byId("play").setAttribute("aria-pressed", Boolean(playing));
  fill("play", playing ? "Pause" : "Play");
}

function scrub(event) {
  const { left, width } = byId("timeline").getBoundingClientRect();
  if (event.buttons) go(Math.floor(((event.clientX - left) / width) * steps.length));
}

const keys = {
  ArrowRight: forward,
  ArrowLeft: back,
  Home: first,
  End: () => go(steps.findLastIndex(isWanted)),
  "]": () => goToEpisode(number + 1),
  "[": () => goToEpisode(number - 1),
  p: play,
};
addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || !keys[event.key]) return;
  if (byId("viewer").getBoundingClientRect().top > innerHeight) return; // still reading a benchmark's tables
  event.preventDefault();
  keys[event.key]();
});
addEventListener("hashchange", follow);
byId("previous").onclick = back;
byId("next").onclick = forward;
byId("play").onclick = play;
byId("why").onclick = () => go(steps.findIndex((step) => step.tags.includes("stopped")));
byId("timeline").onpointerdown = byId("timeline").onpointermove = scrub;
byId("map").onclick = (event) => go(map.nearest(event));
byId("episodes").onchange = (event) => goToEpisode(event.target.selectedIndex);
for (const filter of filters) {
  filter.onclick = () => {
    filter.setAttribute("aria-pressed", !isOn(filter));
    timeline(steps, isWanted);
    if (isWanted(steps[at])) show(at);
    else forward() || first();
  };
}

const optionText = ({ id, method, ending }) => present([id, method, ending.label]).join(" · ");
fill("episodes", episodes.map((each) => html("option", {}, optionText(each))));
follow();
