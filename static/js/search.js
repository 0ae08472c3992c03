// The sliders of the entry form write to its fields; htmx does the rest.
const main = document.getElementById("main");

main.addEventListener("input", ({ target }) => {
  if (!target.closest("#search form")) return;
  // An answer to the previous edit would replace the form, and with it what is being typed.
  htmx.trigger("#search", "htmx:abort");
  if (target.type !== "range") return;
  const slider = target.closest(".slider");
  const [low, up] = slider.querySelectorAll("input");
  if (low.valueAsNumber > up.valueAsNumber) (target === low ? up : low).value = target.value;
  for (const end of [low, up]) document.getElementById(end.dataset.for).value = end.value;
  slider.querySelector(".chosen")?.setAttribute("d", `M${low.value} 0H${up.value}V1H${low.value}z`);
});

// A date counts as changed from the first digit of its year on.
main.addEventListener("change", (event) => event.target.type === "date" && event.target.value.startsWith("0") && event.stopPropagation(), { capture: true });

// htmx boosts no links inside an SVG.
main.addEventListener("click", (event) => {
  const point = event.target.closest("#plot a");
  if (!point || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  htmx.ajax("GET", point.getAttribute("href"), { source: "#plot" });
});

main.addEventListener("click", ({ target }) => {
  if (!target.dataset.span) return;
  const fields = target.closest(".condition").querySelectorAll(".range input");
  target.dataset.span.split(" ").forEach((end, index) => (fields[index].value = end));
  target.form.requestSubmit();
});

// The server draws the next search's figures folded or open, as these were left.
main.addEventListener(
  "toggle",
  ({ target }) => {
    if (target.id === "prediction") document.cookie = `tessera_figures=${target.open ? "open" : "folded"}; path=/; max-age=31536000; samesite=lax`;
  },
  { capture: true },
);
