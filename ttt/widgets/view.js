// Shows the model's HTML, and sends back whatever is done to an element with a data-action.

const PATIENCE_MS = 3000;
const NO_KERNEL =
  "The kernel is not answering. If it is busy, wait. If it was restarted or shut down, choose Run > Run All Cells.";
const REPEATABLE = ["step", "cut", "grow"]; // any other action counts once in a double click

// Patching, not replacing, keeps the focus, a half-typed text and a slider that is being dragged.
function patch(old, fresh) {
  const same = old.nodeName === fresh.nodeName && old.dataset?.action === fresh.dataset?.action;
  if (!same || old.nodeName === "svg") return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const value = fresh.value;
  patchChildren(old, fresh);
  if (old.matches("select, [type=range]") && old !== document.activeElement) old.value = value;
}

function patchChildren(old, fresh) {
  const children = [...fresh.childNodes];
  while (old.childNodes.length > children.length) old.lastChild.remove();
  children.forEach((child, n) => (old.childNodes[n] ? patch(old.childNodes[n], child) : old.append(child)));
}

// Scrolls a tree that is larger than its frame to where the action is, if none of that shows.
function follow(tree) {
  const frame = tree.getBoundingClientRect();
  const boxes = [...tree.querySelectorAll("[data-current], button")].map((each) => each.getBoundingClientRect());
  const shows = (box) =>
    box.left >= frame.left && box.right <= frame.right && box.top >= frame.top && box.bottom <= frame.bottom;
  if (!boxes.length || boxes.some(shows)) return;
  const middle = (box) => [box.left + box.width / 2, box.top + box.height / 2];
  const [[x, y], [frameX, frameY]] = [middle(boxes[0]), middle(frame)];
  tree.scrollBy(x - frameX, y - frameY);
}

function render({ model, el }) {
  el.classList.add("ttt", "tex2jax_ignore", "mathjax_ignore");
  el.innerHTML = `<p class="offline" role="alert">${NO_KERNEL}</p><div></div>`;
  const body = el.lastChild;
  let patience;

  const followTrees = () => el.querySelectorAll(".tree").forEach(follow);
  const show = () => {
    const hadFocus = el.contains(document.activeElement);
    const page = document.createElement("template");
    page.innerHTML = model.get("html");
    patchChildren(body, page.content);
    if (hadFocus && !el.contains(document.activeElement)) {
      (el.querySelector("[data-next]") ?? el.querySelector("button"))?.focus({ preventScroll: true });
    }
    followTrees();
    if (hadFocus) el.querySelector("[data-news]:not(:empty)")?.scrollIntoView({ block: "nearest" });
  };
  const warn = () => el.classList.add("unanswered");
  const answered = () => {
    patience = clearTimeout(patience);
    el.classList.remove("unanswered");
  };
  const send = (source, value) => {
    if (source.ariaDisabled === "true") return;
    patience ??= setTimeout(warn, PATIENCE_MS);
    model.send({ action: source.dataset.action, value });
  };
  const submit = (entry) => send(entry, entry.querySelector("input").value);

  // Lab swallows the submit events of real forms, so an .entry is submitted by hand.
  el.addEventListener("click", ({ target, detail: clicks }) => {
    const button = target.closest("button");
    if (!button || (clicks > 1 && !REPEATABLE.includes(button.dataset.action))) return;
    if (button.dataset.action) send(button, button.value);
    else submit(button.closest(".entry"));
  });
  el.addEventListener("input", ({ target }) => target.dataset.action && send(target, target.value));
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

  // Lab tells of a restart at once. Any other loss of the kernel shows as a click with no answer.
  const kernelStatus = model.widget_manager?.kernel?.statusChanged;
  const warnOfRestart = (_, status) => /restarting|dead/.test(status) && warn();
  kernelStatus?.connect(warnOfRestart);
  const resizing = new ResizeObserver(followTrees);
  resizing.observe(el);
  model.on("change:html", show);
  model.on("msg:custom", answered);
  show();
  return () => {
    kernelStatus?.disconnect(warnOfRestart);
    resizing.disconnect();
    model.off("change:html", show);
    model.off("msg:custom", answered);
  };
}

export default { render };
