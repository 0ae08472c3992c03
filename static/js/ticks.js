// Ticked photos. They outlast a search, so that one selection can be gathered from many.
import { complain } from "./failures.js";

const MOST = 500; // As in page/ticks.py.
const tray = document.getElementById("tray");
const stored = () => new Set(localStorage.getItem("ticked")?.split(",").filter(Boolean));
const boxes = () => [...document.querySelectorAll(".tick")];
let previous;

function show() {
  const ticked = stored();
  for (const box of boxes()) box.checked = ticked.has(box.value);
  tray.hidden = !ticked.size;
  document.getElementById("count").textContent = `${ticked.size} ticked`;
  for (const link of tray.querySelectorAll("a")) link.search = `photos=${[...ticked]}`;
  const fields = [...ticked].map((value) => Object.assign(document.createElement("input"), { type: "hidden", name: "photo", value }));
  document.getElementById("ticked").replaceChildren(...fields);
}

function store(ticked) {
  if (ticked.size <= MOST) localStorage.setItem("ticked", [...ticked]);
  else complain(`At most ${MOST} photos can be ticked. For more, export the results.`);
  show();
}

addEventListener("click", ({ target, shiftKey }) => {
  if (target.id === "untick") return store(new Set());
  if (!target.matches(".tick")) return;
  const [all, ticked] = [boxes(), stored()];
  const ends = [target, shiftKey && previous?.isConnected ? previous : target].map((box) => all.indexOf(box));
  for (const box of all.slice(Math.min(...ends), Math.max(...ends) + 1)) ticked[target.checked ? "add" : "delete"](box.value);
  previous = target;
  store(ticked);
});

for (const change of ["htmx:afterSwap", "storage", "pageshow"]) addEventListener(change, show);
show();
