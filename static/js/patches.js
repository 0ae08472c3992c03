// A 10×10 grid of buttons that reports strokes of the mouse, a finger or the keyboard.
export const SIDE = 10;
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

const within = (number) => Math.max(0, Math.min(SIDE - 1, Math.floor(number)));
const indexOf = ([row, column]) => within(row) * SIDE + within(column);
const placeOf = (index) => [Math.floor(index / SIDE), index % SIDE];
const span = (a, b) => Array.from({ length: Math.abs(a - b) + 1 }, (_, n) => Math.min(a, b) + n);

function line([row, column], [lastRow, lastColumn]) {
  const steps = Math.ceil(4 * Math.hypot(lastRow - row, lastColumn - column)) || 1;
  const along = (step) => [row + ((lastRow - row) * step) / steps, column + ((lastColumn - column) * step) / steps];
  return span(0, steps).map((step) => indexOf(along(step)));
}

function rectangle(from, to) {
  const [rows, columns] = [0, 1].map((axis) => span(within(from[axis]), within(to[axis])));
  return rows.flatMap((row) => columns.map((column) => row * SIDE + column));
}

/**
 * Fill `grid` with its buttons and return them. A stroke calls `begin(first patch, event)`, which
 * returns the function to be told, again and again, all the patches that the stroke now covers.
 */
export function patchGrid(grid, begin) {
  const cells = Array.from({ length: SIDE * SIDE }, (_, index) => {
    const [row, column] = placeOf(index);
    const ariaLabel = `Row ${row + 1}, column ${column + 1}`;
    return Object.assign(document.createElement("button"), { type: "button", tabIndex: index ? -1 : 0, ariaLabel });
  });
  grid.append(...cells);

  function placeUnder({ clientX, clientY }) {
    const box = grid.getBoundingClientRect();
    return [(SIDE * (clientY - box.top)) / box.height, (SIDE * (clientX - box.left)) / box.width];
  }

  grid.addEventListener("contextmenu", (event) => event.preventDefault());
  grid.addEventListener("pointerdown", (down) => {
    if (!down.isPrimary) return;
    const start = placeUnder(down);
    const cover = begin(indexOf(start), down);
    const touched = new Set();
    let last = start;
    grid.setPointerCapture(down.pointerId);
    grid.onpointermove = (move) => {
      if (move.pointerId !== down.pointerId) return;
      const now = placeUnder(move);
      for (const index of line(last, now)) touched.add(index); // A quick stroke jumps over patches.
      last = now;
      cover(down.shiftKey ? rectangle(start, now) : [...touched]);
    };
    grid.onpointermove(down);
  });
  grid.addEventListener("lostpointercapture", () => (grid.onpointermove = null));

  // Space and screen readers click without a pointer.
  grid.addEventListener("click", (event) => {
    const index = cells.indexOf(event.target);
    if (!event.detail && !event.pointerType && index >= 0) begin(index, event)([index]);
  });
  grid.addEventListener("focusin", ({ target }) => cells.forEach((cell) => (cell.tabIndex = cell === target ? 0 : -1)));
  grid.addEventListener("keydown", (event) => {
    if (!STEPS[event.key] || event.altKey) return;
    event.preventDefault();
    const from = cells.indexOf(event.target);
    const to = indexOf(placeOf(from).map((at, axis) => at + STEPS[event.key][axis]));
    cells[to].focus({ focusVisible: true });
    if (event.shiftKey) begin(from, event)([from, to]);
  });
  return cells;
}
