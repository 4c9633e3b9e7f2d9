// Runs a view, in Jupyter or on a plain page. A view is an object with:
//   actions  for each data-action, a function (state, value, facts) that changes the state
//   draw     (state, facts, hasKernel) => its `html`
//   parts    optionally, (state, facts) => { look, words, length } for each data-part of its picture
//   address  optionally, (state) => the text that, once typed, shows the same again

import { parsed, slot } from "./markup.js";

const PATIENCE_MS = 3000;
const NO_KERNEL =
  "The kernel is not answering. If it is busy, wait. If it was restarted or shut down, choose Run > Run All Cells.";
const REPEATABLE = ["step", "cut", "grow"]; // any other action counts once in a double click

// A picture is laid out once, by Python. Only the looks and the words of its parts change.
function paint(part, { look = "", words = [], length = 0 }) {
  if (part.painted === `${look}|${words}|${length}`) return;
  part.painted = `${look}|${words}|${length}`;
  part.dataset.part = look;
  part.querySelector(".length")?.setAttribute("stroke-dasharray", `${length} 1000`);
  for (const [line, text] of part.querySelectorAll(".words text").entries()) text.textContent = words[line] ?? "";
}

// Scrolls a tree that is larger than its frame to where the action is, if none of that shows.
function follow(tree) {
  const frame = tree.getBoundingClientRect();
  const boxes = [...tree.querySelectorAll("[data-part~=current], button")].map((each) => each.getBoundingClientRect());
  const shows = (box) =>
    box.left >= frame.left && box.right <= frame.right && box.top >= frame.top && box.bottom <= frame.bottom;
  if (!boxes.length || boxes.some(shows)) return;
  const middle = (box) => [box.left + box.width / 2, box.top + box.height / 2];
  const [[x, y], [frameX, frameY]] = [middle(boxes[0]), middle(frame)];
  tree.scrollBy(x - frameX, y - frameY);
}

// Calls `act` with whatever is done to a control.
function listen(el, act) {
  const use = (control, value) => control.ariaDisabled !== "true" && act(control.dataset.action, value);
  const submit = (entry) => use(entry, entry.querySelector("input").value);

  // Lab swallows the submit events of real forms, so an .entry is submitted by hand.
  el.addEventListener("click", ({ target, detail: clicks }) => {
    const button = target.closest("button");
    if (!button || (clicks > 1 && !REPEATABLE.includes(button.dataset.action))) return;
    if (button.dataset.action) use(button, button.value);
    else submit(button.closest(".entry"));
  });
  el.dispatchEvent(new PointerEvent("click")); // a browser is slow to hand over its first
  el.addEventListener("input", ({ target }) => target.dataset.action && use(target, target.value));
  el.addEventListener("keydown", (event) => {
    // Lab keeps shortcuts such as Ctrl+S, but not Shift+Enter, which would wipe the widget.
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key !== "Escape") event.stopPropagation();
    if (event.key === "Enter" && event.target.matches(".entry input")) submit(event.target.parentElement);
    const grid = event.target.closest("[data-cols]");
    const cols = Number(grid?.dataset.cols);
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -cols, ArrowDown: cols }[event.key];
    if (grid && step) {
      const cells = [...grid.querySelectorAll("button")];
      cells[cells.indexOf(event.target) + step]?.focus();
      event.preventDefault();
    }
  });
}

// Draws the view in `el`. Gives `show`, to draw it again, and `act`, which is false if Python is needed.
async function mount(el, view, packedFacts, state, hasKernel) {
  const bytes = Uint8Array.from(atob(packedFacts), (letter) => letter.charCodeAt(0));
  const facts = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  el.classList.add("ttt", "tex2jax_ignore", "mathjax_ignore");
  el.innerHTML = `<p class="offline" role="alert">${hasKernel ? NO_KERNEL : ""}</p><div><br></div>`;

  const fill = slot(el.querySelector("br"));
  const svg = parsed(facts.picture ?? "", el.firstChild).firstChild;
  const parts = svg?.querySelectorAll("[data-part]");
  const followTree = () => svg?.isConnected && follow(svg.closest(".tree"));
  const show = () => {
    const hadFocus = el.contains(document.activeElement);
    fill(view.draw(state, facts, hasKernel));
    if (svg && !svg.isConnected) el.querySelector("[data-picture]")?.append(svg);
    for (const [n, looks] of view.parts?.(state, facts).entries() ?? []) paint(parts[n], looks);
    if (hadFocus && !el.contains(document.activeElement)) {
      (el.querySelector("[data-next]") ?? el.querySelector("button"))?.focus({ preventScroll: true });
    }
    followTree();
    if (hadFocus) el.querySelector("[data-news]:not(:empty)")?.scrollIntoView({ block: "nearest" });
  };
  const act = (action, value) => {
    if (state.needs_python || !view.actions[action]) return false;
    Object.assign(state, { last: [action, value], error: "" });
    view.actions[action](state, value, facts);
    show();
    return true;
  };
  new ResizeObserver(followTree).observe(el);
  show();
  // One click is tried and taken back, or the first real one would wait for compiling and for fonts.
  const [start, control] = [structuredClone(state), el.querySelector("[data-next][aria-disabled=false]")];
  if (control && act(control.dataset.action, control.value)) el.getBoundingClientRect();
  Object.assign(state, start);
  show();
  return { show, act };
}

async function runInJupyter(view, model, el) {
  const state = structuredClone(model.get("state"));
  const { show, act } = await mount(el, view, model.get("facts"), state, true);
  const unanswered = new Set();
  let patience;
  const warn = () => el.classList.add("unanswered");
  const calm = () => {
    patience = clearTimeout(patience);
    el.classList.remove("unanswered");
  };
  listen(el, (action, value) => {
    const isDone = act(action, value);
    if (isDone) calm();
    else patience ??= setTimeout(warn, PATIENCE_MS);
    const id = Math.random();
    unanswered.add(id);
    // Python reads more ways of typing a board, so it gets a second try at what failed here.
    model.send(isDone && !state.error ? { id, state } : { id, action, value });
  });
  const hear = (answer) => {
    unanswered.delete(answer.id);
    if (unanswered.size) return; // it is out of date already
    calm();
    const isKnown = ([key, value]) => JSON.stringify(value) === JSON.stringify(state[key]);
    if (Object.entries(answer.state).every(isKnown)) return;
    Object.assign(state, structuredClone(answer.state));
    show();
  };
  // Lab tells of a restart at once. Any other loss of the kernel shows as a click with no answer.
  const kernelStatus = model.widget_manager?.kernel?.statusChanged;
  const warnOfRestart = (_, status) => state.needs_python && /restarting|dead/.test(status) && warn();
  kernelStatus?.connect(warnOfRestart);
  model.get("layout").on("msg:custom", hear); // view.py says why not the model's own
  return () => {
    kernelStatus?.disconnect(warnOfRestart);
    model.get("layout").off("msg:custom", hear);
  };
}

// `key` names this view's part of the page's address, as in #explorer=4+0+8.
async function runOnPage(view, el, key) {
  const state = JSON.parse(el.dataset.state);
  const { act } = await mount(el, view, document.getElementById(el.dataset.facts).textContent, state, false);
  const address = () => new URLSearchParams(location.hash.slice(1));
  const followAddress = () => address().has(key) && act("type", address().get(key)) && el.scrollIntoView();
  const writeAddress = () => {
    const changed = address();
    changed.set(key, view.address(state));
    history.replaceState(null, "", `#${changed}`);
  };
  // To write the address is slow, so it waits until the answer shows.
  listen(el, (action, value) => act(action, value) && view.address && setTimeout(writeAddress, 50));
  addEventListener("hashchange", followAddress);
  followAddress();
}

// Starts any views of this name that the page holds, and gives what anywidget asks of a module.
export function widget(name, view) {
  const places = document.querySelectorAll(`[data-ttt=${name}]`);
  for (const [n, el] of places.entries()) runOnPage(view, el, n ? `${name}${n + 1}` : name);
  return { render: ({ model, el }) => runInJupyter(view, model, el) };
}
