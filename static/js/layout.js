// Painting a layout. The form's hidden `paint` fields are the truth: NAME:<100 digits> each.
const SIDE = 10;
const STEPS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -SIDE, ArrowDown: SIDE };
const form = document.getElementById("sketch");
const grid = form.querySelector(".sketch");
const fields = document.getElementById("paint");

const cells = Array.from({ length: SIDE * SIDE }, (_, index) =>
  Object.assign(document.createElement("button"), { type: "button", tabIndex: index ? -1 : 0 }),
);

function fill(cell, concept) {
  const index = cells.indexOf(cell);
  cell.dataset.concept = concept;
  cell.textContent = concept.slice(0, 2);
  cell.ariaLabel = `Row ${Math.floor(index / SIDE) + 1}, column ${(index % SIDE) + 1}: ${concept || "empty"}`;
}

function paint(cell) {
  if (cells.includes(cell)) fill(cell, form.elements.brush.value);
}

function search() {
  const concepts = new Set(cells.map((cell) => cell.dataset.concept).filter(Boolean));
  fields.replaceChildren(
    ...[...concepts].map((concept) => {
      const digits = cells.map((cell) => Number(cell.dataset.concept === concept)).join("");
      return Object.assign(document.createElement("input"), { type: "hidden", name: "paint", value: `${concept}:${digits}` });
    }),
  );
  form.dispatchEvent(new Event("painted"));
}

grid.append(...cells);
for (const cell of cells) fill(cell, "");
for (const { value } of fields.querySelectorAll("input")) {
  const [, concept, digits = ""] = value.match(/^(.*):([01]{100})$/) ?? [];
  [...digits].forEach((digit, index) => digit === "1" && fill(cells[index], concept));
}

let last = null;
grid.addEventListener("pointerdown", (event) => {
  grid.setPointerCapture(event.pointerId);
  last = event;
  paint(event.target);
});
grid.addEventListener("pointermove", (event) => {
  if (!last) return;
  // A quick stroke jumps over patches between two events.
  const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
  const steps = Math.ceil(Math.hypot(dx, dy) / 8);
  for (let step = 1; step <= steps; step++) {
    paint(document.elementFromPoint(last.clientX + (dx * step) / steps, last.clientY + (dy * step) / steps));
  }
  last = event;
});
grid.addEventListener("lostpointercapture", () => {
  last = null;
  search();
});
grid.addEventListener("keydown", (event) => {
  const next = cells[cells.indexOf(event.target) + STEPS[event.key]];
  if (next) {
    [event.target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  } else if (event.key === " " || event.key === "Enter") {
    paint(event.target);
    search();
  } else return;
  event.preventDefault();
});
