// Find the safe move. `state.answers` has a cell for each question that has been answered.

import { widget } from "./hosts.js";
import { board, button, drawing, html, position, status } from "./parts.js";

function playedOut(start, { verdict, story, line }) {
  let here = start;
  const boards = line.map((cell) => {
    const caption = `${here.turn} plays ${cell}`;
    here = here.play(cell);
    return html`<figure>${drawing(here, cell)}<figcaption>${caption}</figcaption></figure>`;
  });
  return html`<p class="verdict">${verdict}</p><p class="story">${story}</p>${boards}`;
}

function answered(tapped, safe) {
  const isRight = tapped === safe;
  const notes = { [safe]: "safe", [tapped]: isRight ? "✓ your move\nsafe" : "✗ your move" };
  return { notes, marked: [safe], slips: isRight ? [] : [tapped], enabled: false };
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
  return html`${status(isOver ? ending : task)}
    <div class="columns">${board(here, reply ? answered(answers[place], safe) : {})}<div class="side">
      <p class="lives">Lives: ${lives} <span aria-hidden="true">${"♥".repeat(lives)}</span> · Score: ${score}</p>
      <div class="controls">${button("Next", "next", "", { enabled: Boolean(reply) && !isOver })}</div>
      <div role="status" data-news>${reply && playedOut(here, reply)}</div>
      <div class="controls">${button("Start again", "restart", state.round)}
        ${button("New quiz", "restart", (state.round + 1) % rounds.length)}</div>
    </div></div>`;
}

const actions = {
  play: (state, cell) => state.answers.push(Number(cell)),
  next: (state) => Object.assign(state, { place: state.place + 1 }),
  restart: (state, round) => Object.assign(state, { round: Number(round), place: 0, answers: [] }),
};

export default widget("quiz", { start: { round: 0, place: 0, answers: [] }, actions, draw });
