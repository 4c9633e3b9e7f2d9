// A game against a player. Each position's `choices` list the moves that each player picks among.

import { board, button, complaint, html, movesMade, played, status } from "./parts.js";
import { widget } from "./view.js";

const HABITS = new Map([
  ["random", "It plays anywhere."],
  ["win-or-block", "It takes a win or blocks yours, but sees no further."],
  ["highest-share", "It plays where it wins the highest share of all games."],
  ["depth-2", "It looks two moves ahead."],
  ["perfect", "It never makes a mistake. Any sure win will do, so it may pass up a quick one for a slower one."],
  ["fastest", "It never makes a mistake, and wins as soon as it can."],
]);

function reply(state, { rules, positions }) {
  const here = played(rules, state.moves);
  if (here.outcome || here.turn === state.side) return;
  const cells = positions[here.marks].choices[state.opponent_name];
  state.moves.push(cells[Math.floor(cells.length * (state.dice.shift() ?? Math.random()))]);
}

function restart(state, side, facts) {
  Object.assign(state, { side: side || state.side, moves: [] });
  reply(state, facts);
}

function standing(here, { side, moves }) {
  if (here.outcome === "draw") return "A draw.";
  if (here.outcome) return `You ${here.outcome === side ? "win" : "lose"}: ${here.lines.join(" + ")}.`;
  if (here.turn !== side) return "The opponent failed to move. Start a new game, or choose another opponent.";
  return `${moves.length ? `${"OX"[here.ply % 2]} played ${moves.at(-1)}. ` : ""}Your move, as ${side}.`;
}

function hintWords(here, hinted, value) {
  const isLost = value === (here.turn === "X" ? -1 : 1);
  if (isLost) return "Against perfect play this position is lost. The yellow cells hold out longest.";
  return hinted.length < here.legal.length ? "The yellow cells are the best moves." : "Every move is as good here.";
}

// Every move that changed the result of perfect play.
function slipsOf({ moves, side }, rules, positions) {
  const known = [...moves, null].map((_, ply) => positions[played(rules, moves.slice(0, ply)).marks]);
  const plies = [...moves.keys()].filter((ply) => known[ply].value !== known[ply + 1].value);
  const prospect = ({ value }) => (value ? `a win for ${value > 0 ? "X" : "O"}` : "a draw");
  return plies.map((ply) => {
    const isDecisive = known[ply + 1].value && ply === plies.at(-1);
    const words = `Move ${ply + 1} ${isDecisive ? "lost the game" : "was a mistake"}:
      ${"XO"[ply % 2] === side ? "you" : "the opponent"} played ${moves[ply]}, which turned ${prospect(known[ply])} into
      ${prospect(known[ply + 1])}. What would have held: ${known[ply].best_moves.join(", ")}.`;
    return { cell: moves[ply], note: `move ${ply + 1}${isDecisive ? " lost" : ""}`, words };
  });
}

function review(slips, { unreviewable }) {
  if (!slips.length) return html`<p>${unreviewable || "Neither side made a mistake."}</p>`;
  return html`${slips.map(({ words }) => html`<p>${words}</p>`)}
    <p class="quiet">The moves of both sides are counted. The other numbers are cells.</p>`;
}

function draw(state, { rules, positions = state.positions }) {
  const here = played(rules, state.moves);
  const enabled = !here.outcome && here.turn === state.side;
  const hinted = enabled && state.hinting ? (state.hinted ?? positions[here.marks].choices.fastest) : [];
  const slips = here.outcome && !state.unreviewable ? slipsOf(state, rules, positions) : [];
  const notes = Object.fromEntries([...hinted.map((cell) => [cell, "hint"]), ...slips.map((s) => [s.cell, s.note])]);
  const marked = hinted.length || here.outcome ? hinted : state.moves.slice(-1);
  const option = (name) => html`<option selected=${name === state.opponent_name || undefined}>${name}</option>`;
  return html`${status(standing(here, state))}
    <div class="columns">${board(here, { notes, marked, enabled, slips: slips.map(({ cell }) => cell) })}
    <div class="side">
      <label class="row">Opponent <select data-action="opponent">${state.opponent_names.map(option)}</select></label>
      <p class="quiet">${HABITS.get(state.opponent_name)} Choosing another starts a new game.</p>
      <div class="row">${["X", "O"].map((side) => button(`New game as ${side}`, "restart", side))}
        ${button("Hint", "hint", "", { pressed: state.hinting })}</div>
      ${movesMade(state.moves)}
      <p class="hint">${hinted.length > 0 && hintWords(here, hinted, positions[here.marks]?.value)}</p>
      ${complaint(state)}
      <div class="review" role="status" data-news>${here.outcome && review(slips, state)}</div>
    </div></div>`;
}

const actions = {
  play(state, cell, facts) {
    state.moves.push(Number(cell));
    reply(state, facts);
  },
  opponent: (state, name, facts) => restart(Object.assign(state, { opponent_name: name }), "", facts),
  hint: (state) => Object.assign(state, { hinting: !state.hinting }),
  restart,
};

export default widget("game", { actions, draw });
