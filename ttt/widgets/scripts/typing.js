// Reads a board or moves as they are typed into the explorer.

import { position, Refusal } from "./parts.js";

const HOW_TO_TYPE = "Type X, O or a full stop for each cell, or moves such as 4 0 8.";
const IMPOSSIBLE = "X starts, the sides take turns in empty cells, and play stops at a line.";

// The position after some moves, or undefined if one of them is not allowed.
function reached(rules, moves) {
  return moves.reduce((here, cell) => (here?.legal.includes(cell) ? here.play(cell) : undefined), position(rules));
}

// One order of moves that would reach a position: a winning move must come last.
function movesTo({ rules, marks, lines, ply }) {
  const wins = (cell) => lines.every((name) => rules.lines[name].includes(cell));
  const cells = [...Array(marks.length).keys()].sort((one, other) => wins(one) - wins(other));
  const bySide = ["X", "O"].map((side) => cells.filter((cell) => marks[cell] === side));
  return Array.from({ length: ply }, (_, n) => bySide[n % 2][Math.floor(n / 2)]);
}

function fromNumbers(text, rules) {
  const cells = rules.rows * rules.cols;
  const runTogether = cells <= 10 && /^\s*\d+\s*$/.test(text);
  const moves = (text.match(runTogether ? /\d/g : /0|\d+/g) ?? []).map(Number);
  const stray = moves.find((cell) => cell >= cells);
  if (stray !== undefined) throw new Refusal(`There is no cell ${stray}: cells run from 0 to ${cells - 1}.`);
  if (!reached(rules, moves)) throw new Refusal(`No game reaches “${text}”. ${IMPOSSIBLE}`);
  return moves;
}

function fromMarks(marks, text, rules) {
  const moves = movesTo(position(rules, marks));
  if (reached(rules, moves)?.marks !== marks) throw new Refusal(`No game reaches “${text}”. ${IMPOSSIBLE}`);
  return moves;
}

// Python knows more ways to write a board, so where it can be asked, it gets what is not plain.
export async function movesTyped(text, rules, ask) {
  const cells = rules.rows * rules.cols;
  const plain = text.normalize("NFKC"); // a phone puts … for three dots
  // It also joins two hyphens into a dash.
  const marks = plain.toUpperCase().replace(/[\s/|,]/g, "").replace(/[–—]/g, "..").replace(/[-_]/g, ".");
  const areMarks = /^[XO.]+$/.test(marks);
  if (/^[\d\s,]*$/.test(plain)) return fromNumbers(plain, rules);
  if (areMarks && marks.length === cells) return fromMarks(marks, text, rules);
  const read = await ask?.("read", { text: plain });
  if (read) return read;
  const count = areMarks ? `: a board needs ${cells} cells, and this has ${marks.length}` : "";
  throw new Refusal(`Cannot read “${text}”${count}. ${HOW_TO_TYPE}`);
}
