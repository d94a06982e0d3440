// The page round the viewer: its buttons, keys and the grammar's text.

const SPEEDS = [1, 2, 0.25, 0.5];
const byId = (id) => document.getElementById(id);

function save(blob, suffix) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob) });
  link.download = document.body.dataset.name + suffix;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function showGrammar(isShown) {
  byId("grammar").hidden = !isShown;
  byId("show-grammar").setAttribute("aria-expanded", isShown);
}

function setUpGrammar() {
  const code = byId("code"), text = code.textContent;
  const pieces = text.length < 200000 ? text.split(/((?:^| )#(?: .*)?$)|(\b\w+(?=:(?:\s|$)))/m) : [text];
  code.replaceChildren();
  pieces.forEach((textContent, at) => {
    const className = ["", "comment", "key"][at % 3];
    if (textContent) code.append(className ? Object.assign(document.createElement("span"), { className, textContent }) : textContent);
  });
  byId("show-grammar").onclick = () => showGrammar(byId("grammar").hidden);
  byId("close-grammar").onclick = () => showGrammar(false);
  byId("save-grammar").onclick = () => save(new Blob([text], { type: "application/yaml" }), ".yaml");
}

function showTime({ step, steps, isPlaying, speed }) {
  const last = steps.at(-1), count = (number) => Math.round(number).toLocaleString("en");
  byId("time").value = step;
  byId("time").style.setProperty("--done", `${(100 * step) / (last || 1)}%`);
  byId("step").textContent = `${count(step)} / ${count(last)}`;
  byId("step").style.minWidth = `${2 * count(last).length + 2}ch`;
  byId("speed").textContent = `${speed}×`;
  byId("play").classList.toggle("playing", isPlaying);
  byId("play").setAttribute("aria-label", isPlaying ? "Pause" : "Play the growth");
}

function showFailure(error) {
  document.body.classList.add("failed");
  byId("message").textContent = `The picture cannot be shown. ${error.message} Try another browser.`;
}

function setUpControls(viewer) {
  const { canvas, camera, steps } = viewer, last = steps.at(-1);
  const moved = () => {
    document.body.classList.add("used");
    viewer.changed();
  };
  const reset = () => {
    camera.reset();
    viewer.changed();
  };
  listenForGestures(canvas, camera, moved);
  canvas.ondblclick = byId("reset").onclick = reset;
  byId("timeline").hidden = steps.length < 2;
  byId("time").max = last;
  byId("time").oninput = () => {
    const { before, after, part } = between(steps, byId("time").valueAsNumber);
    viewer.goTo(steps[part < 0.5 ? before : after]);
  };
  byId("play").onclick = () => viewer.toggle();
  byId("speed").onclick = () => {
    viewer.speed = SPEEDS[(SPEEDS.indexOf(viewer.speed) + 1) % SPEEDS.length];
    showTime(viewer);
  };
  byId("save-picture").onclick = () => {
    viewer.draw(false);
    canvas.toBlob((blob) => save(blob, ".png"));
  };
  byId("full-screen").hidden = !document.fullscreenEnabled;
  byId("full-screen").onclick = () => (document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen());
  const actions = {
    " ": () => viewer.toggle(),
    ",": () => viewer.goBy(-1),
    ".": () => viewer.goBy(1),
    Home: () => viewer.goTo(steps[0]),
    End: () => viewer.goTo(last),
    r: reset,
    g: () => showGrammar(byId("grammar").hidden),
    Escape: () => showGrammar(false),
  };
  document.addEventListener("keydown", (event) => {
    const { key, target } = event, action = actions[key.length > 1 ? key : key.toLowerCase()];
    const isTaken = (key === " " && target.matches("button")) || (key !== "Escape" && target.closest("aside"));
    if (event.ctrlKey || event.metaKey || event.altKey || isTaken) return;
    if (target === byId("time") && key in ARROWS) viewer.goBy(ARROWS[key][0] + ARROWS[key][1]);
    else if (action) action();
    else if (steerByKey(camera, event)) moved();
    else return;
    event.preventDefault();
  });
}

async function start() {
  // A browser takes the graphics from the oldest of many pages in one notebook.
  byId("picture").addEventListener("webglcontextlost", () => document.body.classList.add("lost"));
  byId("picture").addEventListener("webglcontextrestored", () => document.body.classList.remove("lost"));
  setUpGrammar();
  const data = await Promise.all(["staging", "things", "overlays"].map((id) => unpack(byId(id).textContent)));
  setUpControls(new Viewer(byId("picture"), ...data, { onChange: showTime, onFailure: showFailure }));
  document.body.classList.add("ready");
}

start().catch(showFailure);
