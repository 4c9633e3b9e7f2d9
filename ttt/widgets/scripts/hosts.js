// The two places where a view runs: in Jupyter, and on a plain page.

import { Refusal } from "./parts.js";
import { clickerPress, mount, unpacked } from "./view.js";

const PATIENCE_MS = 3000;
const NO_KERNEL =
  "The kernel is not answering. If it is busy, wait. If it was restarted or shut down, choose Run > Run All Cells.";

async function runInJupyter(view, model, el) {
  const questions = new Map();
  let patience;

  function warn() {
    el.querySelector(".offline").textContent = NO_KERNEL;
    el.classList.add("waiting", "unanswered");
  }

  function ask(question, given) {
    const id = Math.random();
    el.classList.add("waiting");
    patience ??= setTimeout(warn, PATIENCE_MS);
    model.send({ id, question, given });
    return new Promise((resolve, reject) => questions.set(id, { resolve, reject }));
  }

  function hear({ id, answer, error }) {
    const asked = questions.get(id);
    questions.delete(id);
    if (error) asked?.reject(new Refusal(error));
    else asked?.resolve(answer);
  }

  function publish(state) {
    patience = clearTimeout(patience);
    el.classList.remove("waiting", "unanswered");
    model.set("state", state);
    model.save_changes();
  }

  const { resume } = mount(el, view, await unpacked(model.get("facts")), { ask, publish });
  // Lab tells of a restart at once. Any other loss of the kernel shows as a question with no answer.
  const kernelStatus = model.widget_manager?.kernel?.statusChanged;
  const warnOfRestart = (_, status) => model.get("needs_python") && /restarting|dead/.test(status) && warn();
  kernelStatus?.connect(warnOfRestart);
  model.get("layout").on("msg:custom", hear); // view.py says why not the model's own
  resume(model.get("state"));
  return () => {
    kernelStatus?.disconnect(warnOfRestart);
    model.get("layout").off("msg:custom", hear);
  };
}

// Keeps a view's place across reloads, for as long as the page holds the same widget.
function shelf(key, version) {
  const name = `ttt ${location.pathname} ${key}`;
  return {
    take() {
      try {
        const kept = JSON.parse(localStorage.getItem(name));
        return kept?.version === version ? kept.state : undefined;
      } catch {
        return undefined; // a browser may forbid storage
      }
    },
    put(state) {
      try {
        localStorage.setItem(name, JSON.stringify({ version, state }));
      } catch {
        // The view works all the same.
      }
    },
  };
}

// The page's address holds positions, as in #explorer=4+0+8, unless it names a heading, as in #quiz.
const namesAHeading = () => /^#[^=]+$/.test(location.hash);
const fieldsOfPage = () => new URLSearchParams(namesAHeading() ? "" : location.hash.slice(1));

// A view's fields are named by what follows its key. Those that are as at the start are left out.
function writeAddress(key, fields, atStart) {
  const all = fieldsOfPage();
  for (const [suffix, value] of Object.entries(fields)) {
    if (value === atStart[suffix]) all.delete(key + suffix);
    else all.set(key + suffix, value);
  }
  if (`${all}` === `${fieldsOfPage()}`) return;
  const plain = location.href.split("#")[0];
  history.replaceState(null, "", `${all}` ? `${plain}#${all}` : plain);
}

function readAddress(key, atStart) {
  const all = fieldsOfPage();
  return Object.fromEntries(Object.keys(atStart).map((suffix) => [suffix, all.get(key + suffix) ?? atStart[suffix]]));
}

// On a page of nothing but widgets, a clicker works the one in the middle of the window.
function followClicker(el, view, act) {
  const onKey = (event) => {
    const press = clickerPress(view, event);
    const { top, bottom } = el.getBoundingClientRect();
    const isAlone = document.querySelectorAll(".ttt").length === 1;
    const isInTheMiddle = top < innerHeight / 2 && bottom > innerHeight / 2;
    if (!press || !(isAlone || isInTheMiddle)) return;
    event.preventDefault();
    event.stopPropagation();
    act(...press);
    el.scrollIntoView({ block: "nearest" });
  };
  addEventListener("keydown", onKey, { capture: true });
}

async function runOnPage(view, el, key) {
  const start = { ...view.start, ...JSON.parse(el.dataset.state) };
  const atStart = view.address?.(start);
  const facts = await unpacked(document.getElementById(el.dataset.facts).textContent);
  const kept = shelf(key, el.dataset.version);
  let isReady = false;

  function publish(state) {
    kept.put(state);
    if (atStart && isReady && !state.error) writeAddress(key, view.address(state), atStart);
  }

  async function followAddress() {
    if (!atStart || namesAHeading()) return;
    await act("open", readAddress(key, atStart));
    if (fieldsOfPage().has(key)) el.scrollIntoView();
  }

  const { act, resume } = mount(el, view, facts, { publish });
  await resume(kept.take() ?? start);
  await followAddress();
  isReady = true;
  addEventListener("hashchange", followAddress);
  document.querySelector("[data-start-again]")?.addEventListener("click", () => resume(start));
  if (view.keys && el.closest(".ttt-page")) followClicker(el, view, act);
}

// Starts any views of this name that the page holds, and gives what anywidget asks of a module.
export function widget(name, view) {
  const places = document.querySelectorAll(`[data-ttt=${name}]`);
  for (const [n, el] of places.entries()) runOnPage(view, el, n ? `${name}${n + 1}` : name);
  return { render: ({ model, el }) => runInJupyter(view, model, el) };
}
