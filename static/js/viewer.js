// A gallery's photos open large above it, so that going through them loses no place.
import "./shortcuts.js";

const viewer = document.getElementById("viewer");
const steps = [...viewer.querySelectorAll("[data-step]")];
const frames = () => [...document.querySelectorAll("#results .frame")];
const neighbour = (button) => frames()[frames().indexOf(current) + Number(button.dataset.step)];
let current, opener;

function offerSteps() {
  for (const button of steps) button.ariaDisabled = !neighbour(button);
}

function open(frame) {
  current = frame;
  frame.scrollIntoView({ block: "nearest" });
  // The next page is fetched before the viewer runs out of photos.
  if (frames().slice(-4).includes(frame)) document.querySelector("#results .more")?.dispatchEvent(new Event("wanted"));
  htmx.ajax("GET", frame.href, { source: viewer, target: "#viewed", select: ".photo", swap: "innerHTML ignoreTitle:true" })?.catch(() => {});
}

document.getElementById("main").addEventListener("click", (event) => {
  const frame = event.target.closest("#results .frame");
  if (!frame || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  open(frame);
});

viewer.addEventListener("htmx:afterSwap", () => {
  viewer.querySelector(".tick").value = viewer.querySelector(".photo").dataset.id;
  const place = Number(document.getElementById("results").dataset.offset) + frames().indexOf(current) + 1;
  viewer.querySelector("output").value = `${place} of ${document.getElementById("results").dataset.total}`;
  if (viewer.open) return;
  opener = document.activeElement;
  viewer.showModal();
  steps.at(-1).focus();
});
// The event comes a moment after the closing, when the focus may have been moved on already.
viewer.addEventListener("close", () => {
  if (document.activeElement === opener || viewer.contains(document.activeElement)) current.focus();
});
addEventListener("htmx:afterSettle", offerSteps);
for (const button of steps) button.addEventListener("click", () => neighbour(button) && open(neighbour(button)));
