// Grow a tree by hand. `state.shown` and `state.marked` hold places in `facts.nodes`.

import { board, button, html, picture, position, status } from "./parts.js";
import { widget } from "./hosts.js";

function stageOf({ bet, shown, marked, picked }, { nodes, branches }) {
  if (bet === null) return "bet";
  if (shown.length < nodes.length) return "grow";
  if (marked.length < nodes.filter((node) => node.outcome).length) return "mark";
  return branches[picked]?.is_safe ? "done" : "pick";
}

const hiddenBelow = (node, { shown }) => node.children.filter((child) => !shown.includes(child));

// The ending that has just been marked, and what was said of it.
function lastMarking({ last: [action, value] }) {
  const [place, said] = action === "mark" ? value.split(" ") : [];
  return { place: Number(place), said };
}

function feedback(stage, state, { nodes, branches, rival, rules }) {
  const { bet, picked } = state;
  const { place, said } = lastMarking(state);
  const fate = bet === picked ? "was right" : branches[bet]?.fate;
  if (stage === "done") return `✓ Right: below cell ${picked}, ${rival} never wins. Your bet on cell ${bet} ${fate}.`;
  if (stage === "pick") return picked !== null && `✗ Not that one: cell ${picked} ${branches[picked].fate}.`;
  if (!said) return stage === "grow" && `You bet on cell ${bet}. The tree will tell.`;
  if (said !== nodes[place].outcome) return `Not ${said}. Look for a completed line, and whose it is.`;
  return `Right: ${[nodes[place].result, ...position(rules, nodes[place].marks).lines].join(", ")}.`;
}

function controls(stage, state, node, place) {
  const at = (buttons) => html`<span class="at" style=${node.under}>${buttons}</span>`;
  if (stage === "pick" && node.path.length === 1) {
    const pick = button("", "play", node.path[0], { name: `pick cell ${node.path[0]}` });
    return html`<span class="at pick" style=${node.over}>${pick}</span>`;
  }
  if (stage === "grow" && state.shown.includes(place) && hiddenBelow(node, state).length) {
    return at(button("+", "grow", place, { isNext: true, name: `add a move after ${node.marks}` }));
  }
  const mark = (as) => button(as, "mark", `${place} ${as}`, { isNext: true, name: `mark ${node.marks} as ${as}` });
  return stage === "mark" && node.outcome !== null && !state.marked.includes(place) && at(["X", "O", "draw"].map(mark));
}

function parts(state, { nodes, branches }) {
  const branch = branches[state.picked];
  return nodes.map((node, place) => {
    const isMarked = state.marked.includes(place);
    const isBold = branch ? branch.line.includes(place) : place === lastMarking(state).place && !isMarked;
    const verdict = branch?.line[0] === place && (branch.is_safe ? "✓ safe" : "✗ not safe");
    const look = state.shown.includes(place) ? (isBold ? "bold" : "") : "hidden";
    return { look, words: [isMarked && node.result, verdict].filter(Boolean) };
  });
}

function draw(state, facts) {
  const stage = stageOf(state, facts);
  const notes = { [state.bet]: "bet", ...(stage === "done" && { [state.picked]: "safe" }) };
  const marked = [stage === "done" ? state.picked : state.bet];
  const options = { notes, marked, enabled: ["bet", "pick"].includes(stage), size: 56 };
  const progress = stage === "grow" ? ` ${state.shown.length} of ${facts.nodes.length} nodes.` : "";
  return html`<div class="task">${status(facts.instructions[stage] + progress)}
      <p class="feedback" role="status">${feedback(stage, state, facts)}</p></div>
    <div class=${`columns ${stage}-stage`}><div>${board(position(facts.rules, facts.nodes[0].marks), options)}
      <div class="controls">${button("Start again", "restart")}</div></div>
      ${stage !== "bet" && picture(facts, facts.nodes.map((node, place) => controls(stage, state, node, place)))}
    </div>`;
}

const start = { bet: null, shown: [0], marked: [], picked: null };

const actions = {
  play: (state, cell) => Object.assign(state, { [state.bet === null ? "bet" : "picked"]: Number(cell) }),
  grow: (state, place, { nodes }) => state.shown.push(hiddenBelow(nodes[place], state)[0]),
  mark(state, _, { nodes }) {
    const { place, said } = lastMarking(state);
    if (said === nodes[place].outcome) state.marked.push(place);
  },
  restart: (state) => Object.assign(state, start),
};

export default widget("lesson", { start, actions, draw, parts });
