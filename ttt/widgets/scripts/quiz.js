// Find the safe move. `state.answers` has a cell for each question that has been answered.

import { board, button, complaint, drawing, html, position, status } from "./parts.js";
import { widget } from "./view.js";

function playedOut(start, { words, line }) {
  let here = start;
  const boards = line.map((cell) => {
    const caption = `${here.turn} plays ${cell}`;
    here = here.play(cell);
    return html`<figure>${drawing(here, cell)}<figcaption>${caption}</figcaption></figure>`;
  });
  return html`<p class="feedback">${words}</p>${boards}`;
}

function draw(state, { rules, rounds, all_lives }) {
  const { place, answers } = state;
  const questions = rounds[state.round];
  const { marks, safe, task, replies } = questions[place];
  const here = position(rules, marks);
  const reply = replies[answers[place]];
  const score = answers.filter((cell, n) => cell === questions[n].safe).length;
  const lives = all_lives - answers.length + score;
  const isOver = !lives || answers.length === questions.length;
  const ending = `${lives ? "Finished" : "Out of lives"}: ${score} of ${answers.length} right.`;
  const answered = reply && { notes: { [safe]: "safe" }, marked: [safe], enabled: false };
  return html`${status(isOver ? ending : task)}
    <div class="columns">${board(here, { ...answered, size: 80 })}<div class="side">
      <p class="lives">Lives: ${lives} <span aria-hidden="true">${"♥".repeat(lives)}</span> · Score: ${score}</p>
      <div class="row">${button("Next", "next", "", { enabled: Boolean(reply) && !isOver })}
        ${button("New quiz", "restart")}</div>
      <div role="status" data-news>${reply && playedOut(here, reply)}</div>${complaint(state)}
    </div></div>`;
}

const actions = {
  play: (state, cell) => state.answers.push(Number(cell)),
  next: (state) => Object.assign(state, { place: state.place + 1 }),
  restart: (state, _, { rounds }) =>
    Object.assign(state, { round: (state.round + 1) % rounds.length, place: 0, answers: [] }),
};

export default widget("quiz", { actions, draw });
