// Painting a layout. The form's hidden `paint` fields are the truth: NAME:<100 digits> each.
import { patchGrid } from "./patches.js";

const form = document.getElementById("sketch");
const grid = form.querySelector(".sketch");
const fields = document.getElementById("paint");

const cells = patchGrid(grid, () => {
  const before = cells.map((cell) => cell.title);
  return (covered) => {
    cells.forEach((cell, index) => fill(cell, covered.includes(index) ? form.elements.brush.value : before[index]));
    search();
  };
});

const places = new Map(cells.map((cell) => [cell, cell.ariaLabel]));

function fill(cell, concept) {
  cell.title = cell.dataset.concept = concept;
  cell.textContent = concept.slice(0, 2);
  cell.ariaLabel = places.get(cell) + (concept && `: ${cell.textContent} for ${concept}`);
}

function search() {
  const concepts = new Set(cells.map((cell) => cell.title).filter(Boolean));
  fields.replaceChildren(
    ...[...concepts].map((concept) => {
      const value = `${concept}:${cells.map((cell) => Number(cell.title === concept)).join("")}`;
      return Object.assign(document.createElement("input"), { type: "hidden", name: "paint", value });
    }),
  );
  form.dispatchEvent(new Event("painted"));
}

for (const { value } of fields.querySelectorAll("input")) {
  const [, concept, digits = ""] = value.match(/^(.*):([01]{100})$/) ?? [];
  [...digits].forEach((digit, index) => digit === "1" && fill(cells[index], concept));
}
