// Sliders for n! and b^d. The facts hold a bar for each setting.

import { widget } from "./hosts.js";
import { html, picture, slider, status } from "./parts.js";

const parts = ({ n, b, d }, { factorials, powers }) => [factorials[n], powers[b][d]];

function draw(state, facts) {
  const control = (label, key) => slider(`${label}: ${key} = ${state[key]}`, key, state[key], ...facts.ranges[key]);
  return html`<p>Slide n to see how many games can follow from so many empty squares.
      When would you give up drawing the tree? Then slide b and d for a game such as chess.</p>
    <div class="controls">${control("Empty squares", "n")}${control("Moves a turn", "b")}${control("Turns", "d")}</div>
    ${status(parts(state, facts).map(({ words }) => words[0]).join("; "))}${picture(facts)}
    <p class="quiet">Both count games: n! is n × (n − 1) × … × 1, and b^d is b × b × … with d factors.
      They are upper limits, since a real game stops at a win.</p>`;
}

const setter = (name) => (state, value) => Object.assign(state, { [name]: Number(value) });

export default widget("growth", { actions: { n: setter("n"), b: setter("b"), d: setter("d") }, draw, parts });
