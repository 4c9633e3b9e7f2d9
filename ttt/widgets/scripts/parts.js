// What the views are made of: controls, and a board.

import { html } from "./markup.js";
export * from "./markup.js";

const TILE = "m-4.5-4.5h9v9h-9z";
const SHAPES = { X: "m-2.5-2.5l5 5m0-5l-5 5", O: "m-2.75 0a1 1 0 0 0 5.5 0a1 1 0 0 0-5.5 0" };

// An error whose message is for the user.
export class Refusal extends Error {}

// `isNext` marks where the focus goes when the control that had it is gone.
export function button(label, action, value = "", { enabled = true, pressed, name, isNext } = {}) {
  return html`<button type="button" data-action=${action} value=${value} aria-disabled=${!enabled}
    aria-pressed=${pressed} aria-label=${name} data-next=${isNext}>${label}</button>`;
}

export function slider(label, action, value, low, high) {
  return html`<label class="slider"><span>${label}</span>
    <input type="range" data-action=${action} min=${low} max=${high} value=${value}></label>`;
}

// A frame for the picture among the facts. `over` is laid on top of it.
export function picture({ width, height }, over) {
  return html`<div class="tree" tabindex="0">
    <div style=${`--width:${width}px;--aspect:${width / height}`}><div data-picture></div>${over}</div></div>`;
}

export const status = (words) => html`<p class="status" role="status">${words}</p>`;
export const complaint = (state) => html`<p class="error" role="alert" data-news>${state.error}</p>`;

export function movesMade(moves) {
  const words = moves.map((cell, ply) => `${"XO"[ply % 2]} in ${ply ? "" : "cell "}${cell}`);
  return html`<p class="quiet">Moves: ${words.join(", ") || "none yet"}.</p>`;
}

// All that the rules alone say of some marks, such as "X...O....". The rest is looked up.
export function position(rules, marks = ".".repeat(rules.rows * rules.cols)) {
  const empty = [...marks].flatMap((mark, cell) => (mark === "." ? [cell] : []));
  const ply = marks.length - empty.length;
  const [turn, last] = ply % 2 ? "OX" : "XO";
  const lines = Object.keys(rules.lines).filter((name) => rules.lines[name].every((cell) => marks[cell] === last));
  const winner = lines.length ? (rules.misere ? turn : last) : null;
  const outcome = winner ?? (empty.length ? null : "draw");
  const play = (cell) => position(rules, marks.slice(0, cell) + turn + marks.slice(cell + 1));
  return { rules, marks, ply, turn, lines, outcome, legal: outcome ? [] : empty, play };
}

export const played = (rules, moves) => moves.reduce((before, cell) => before.play(cell), position(rules));

// The marks and any completed line, with 10 units to a cell. With `latest`, on tiles of their own.
export function drawing({ rules, marks, lines }, latest) {
  const centre = (cell) => `${(cell % rules.cols) * 10 + 5} ${Math.floor(cell / rules.cols) * 10 + 5}`;
  const at = (cell, shape) => `M${centre(cell)}${shape}`;
  const all = (kinds, shape) => [...marks].map((mark, cell) => (kinds.includes(mark) ? at(cell, shape) : "")).join("");
  const tiles = html`<path class="tile" d=${all("XO.", TILE)}/><path class="latest" d=${at(latest, TILE)}/>`;
  return html`<svg class="marks" viewBox=${`0 0 ${10 * rules.cols} ${10 * rules.rows}`} aria-hidden="true">
    ${latest !== undefined && tiles}<path style="stroke:var(--ttt-X)" d=${all("X", SHAPES.X)}/>
    <path style="stroke:var(--ttt-O)" d=${all("O", SHAPES.O)}/>
    <path class="line" d=${lines.map((name) => `M${rules.lines[name].map(centre).join("L")}`).join("")}/></svg>`;
}

// `notes` are written in their cells, and cells that are `marked` or `slips` stand out.
export function board(shown, { notes = {}, marked = [], slips = [], enabled = true, size = 96 }) {
  const { rows, cols } = shown.rules;
  const side = Math.min(size, Math.floor(640 / cols));
  const cells = [...shown.marks].map((mark, cell) => {
    const isOpen = enabled && shown.legal.includes(cell);
    return html`<button type="button" data-action="play" value=${cell} aria-disabled=${!isOpen}
      class=${slips.includes(cell) ? "slip" : marked.includes(cell) ? "marked" : ""} data-next=${isOpen || undefined}
      aria-label=${`cell ${cell}: ${mark === "." ? "empty" : mark} ${notes[cell] ?? ""}`}><span
      class="number">${(mark === "." || side >= 80) && cell}</span><span class="note">${notes[cell]}</span></button>`;
  });
  return html`<div class="board" role="group" aria-label="board" data-cols=${cols} data-board=${shown.marks}
    style=${`--rows:${rows};--cols:${cols};width:${cols * side}px`}>${cells}${drawing(shown)}</div>`;
}
