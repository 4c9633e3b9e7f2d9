// Markup with holes, as in html`<p class=${look}>${words}</p>`. Values are never parsed, so text stays text.
// Drawing again changes only the holes that differ. That is quick, and it keeps the focus and a half-typed text.

const ATTRIBUTE = /([\w-]+)=$/;
const templates = new Map();

export const html = (pieces, ...values) => ({ pieces, values });

// The same markup means different things inside an SVG or a table, so `neighbour` says where it goes.
export function parsed(markup, neighbour) {
  const range = new Range();
  range.selectNode(neighbour);
  return range.createContextualFragment(markup);
}

const holed = (piece, n) =>
  ATTRIBUTE.test(piece) ? piece.replace(ATTRIBUTE, `hole-${n}="$1"`) : `${piece}<template hole-${n}></template>`;

// Puts a copy of the markup before `end`, and gives a function to fill each of its holes.
function stamp(pieces, end) {
  const openings = pieces.slice(0, -1);
  if (!templates.has(pieces)) templates.set(pieces, parsed(openings.map(holed).join("") + pieces.at(-1), end));
  const copy = templates.get(pieces).cloneNode(true);
  const holes = openings.map((_, n) => copy.querySelector(`[hole-${n}]`));
  end.before(copy);
  return holes.map((el, n) => (el.localName === "template" ? slot(el) : attribute(el, el.getAttribute(`hole-${n}`))));
}

// One that is undefined is left out.
function attribute(el, name) {
  let shown;
  return (value) => {
    if (value === shown) return;
    shown = value;
    value === undefined ? el.removeAttribute(name) : el.setAttribute(name, value);
    if (name === "value" || name === "selected") el[name] = value; // once used, a control ignores the attribute
  };
}

// Takes the place of `el`, and shows text, markup or a list of those. False and undefined show as nothing.
export function slot(el) {
  const [start, end] = [new Comment(), new Comment()]; // a search or a translator may replace any text
  let [shown, holes] = [];
  el.replaceWith(start, end);
  return (given) => {
    const value = Array.isArray(given) ? given.length > 0 && html`${given[0]}${given.slice(1)}` : (given ?? false);
    const wanted = value.pieces ?? value;
    if (wanted !== shown) {
      while (start.nextSibling !== end) start.nextSibling.remove();
      if (!value.pieces && value !== false) end.before(value);
      [shown, holes] = [wanted, value.pieces ? stamp(wanted, end) : []];
    }
    for (let n = 0; n < holes.length; n++) holes[n](value.values[n]);
  };
}
