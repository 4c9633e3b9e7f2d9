// Steps through a search. Each of `facts.steps` says what it writes under one node, and what it prunes.

import { button, complaint, html, picture, slider } from "./parts.js";
import { widget } from "./view.js";

const nextCut = ({ place }, { steps }) => steps.findIndex((step, n) => n > place && step.pruned.length);

function parts({ place }, { steps, sizes, chosen }) {
  const nodes = sizes.map(() => ({ look: "faded" }));
  for (const { node, words, pruned } of steps.slice(0, place + 1)) {
    nodes[node] = { look: "", words };
    for (const top of pruned) {
      nodes.fill({ look: "faded pruned" }, top, top + sizes[top]); // the nodes below one come next
      nodes[top] = { look: "faded pruned", words: ["✂ pruned"] };
    }
  }
  if (place + 1 === steps.length && chosen !== null) nodes[chosen].look = "current bold";
  else nodes[steps[place].node].look = "current";
  return nodes;
}

function draw(state, facts) {
  const { place } = state;
  const last = facts.steps.length - 1;
  const [asX, asO] = facts.on_boards ? [" (X)", " (O)"] : [];
  return html`<div class="row">
      ${button("Start", "go", 0, { enabled: place > 0 })} ${button("Back", "step", -1, { enabled: place > 0 })}
      ${button("Forward", "step", 1, { enabled: place < last, isNext: true })}
      ${button("Next cut", "cut", "", { enabled: nextCut(state, facts) > 0 })}
      ${button("End", "go", last, { enabled: place < last })}
      ${slider(`Step ${place + 1} of ${last + 1}`, "go", place, 0, last)}
    </div>
    <p class="status feedback" role="status">${facts.steps[place].explanation}</p>${picture(facts)}
    <p class="quiet">MAX${asX} picks the highest value and MIN${asO} the lowest.
      Under each node stand its value (… while it may still change) and its window [α, β]:
      α is what MAX is already sure of, and β what MIN is.</p>${complaint(state)}`;
}

const actions = {
  go: (state, place) => Object.assign(state, { place: Number(place) }),
  step: (state, by) => Object.assign(state, { place: state.place + Number(by) }),
  cut: (state, _, facts) => Object.assign(state, { place: nextCut(state, facts) }),
};

export default widget("stepper", { actions, draw, parts });
