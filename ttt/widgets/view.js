// Shows the model's HTML, and sends back whatever is done to an element with a data-action.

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

function render({ model, el }) {
  el.classList.add("ttt", "tex2jax_ignore", "mathjax_ignore");
  el.dataset.lmSuppressShortcuts = "true"; // or Lab would take the arrows and Enter for itself

  const show = () => {
    const hadFocus = el.contains(document.activeElement);
    const page = document.createElement("template");
    page.innerHTML = model.get("html");
    patchChildren(el, page.content);
    if (hadFocus && !el.contains(document.activeElement)) {
      (el.querySelector("[data-next]") ?? el.querySelector("button"))?.focus();
    }
  };
  const send = (source, value) => {
    if (source.ariaDisabled !== "true") model.send({ action: source.dataset.action, value });
  };

  const submit = (entry) => send(entry, entry.querySelector("input").value);

  // Lab swallows the submit events of real forms, so an .entry is submitted by hand.
  el.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button?.dataset.action) send(button, button.value);
    else if (button) submit(button.closest(".entry"));
  });
  el.addEventListener("input", ({ target }) => target.dataset.action && send(target, target.value));
  el.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches(".entry input")) submit(event.target.parentElement);
    const grid = event.target.closest("[data-cols]");
    const cols = Number(grid?.dataset.cols ?? -1);
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -cols, ArrowDown: cols }[event.key];
    if (grid && step) {
      const cells = [...grid.querySelectorAll("button")];
      cells[cells.indexOf(event.target) + step]?.focus();
    } else if (step && event.target.type === "range") {
      event.target.stepUp(Math.sign(step)); // Lab cancels the browser's own step
      send(event.target, event.target.value);
    } else return;
    event.preventDefault();
    event.stopPropagation();
  });

  model.on("change:html", show);
  show();
  return () => model.off("change:html", show);
}

export default { render };
