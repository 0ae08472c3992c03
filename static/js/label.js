// The Label page. Each concept's form fields hold its state; only ticked concepts are sent.
import { patchGrid } from "./patches.js";
import "./shortcuts.js";

const [PAINTED, EMPTY, UNKNOWN] = ["1", "0", "?"];
const PRESSED = { [PAINTED]: "true", [EMPTY]: "false", [UNKNOWN]: "mixed" };
const [PRESENT, ABSENT, NOT_KNOWN] = ["1", "0", "-1"];
const byId = (id) => document.getElementById(id);
const form = byId("label");

class Layer {
  constructor(item) {
    this.item = item;
    this.name = item.dataset.name;
    this.chosen = item.querySelector("[name=layer]");
    this.tick = item.querySelector("[name=save]");
    this.fields = item.querySelector("fieldset");
    for (const name of ["patches", "presence", "accepted"]) this[name] = item.querySelector(`[name$=-${name}]`);
    this.asksPresence = this.presence.matches("select");
    this.first = this.state;
  }

  get state() {
    return { patches: this.patches.value, presence: this.presence.value, accepted: this.accepted.value, ticked: this.tick.checked };
  }

  set state({ patches, presence, accepted, ticked }) {
    [this.patches.value, this.presence.value, this.accepted.value, this.tick.checked] = [patches, presence, accepted, ticked];
  }

  get edited() {
    return "unsaved" in this.item.dataset || ["patches", "presence"].some((name) => this[name].value !== this.first[name]);
  }

  paint(patches, presence) {
    // Erasing the last patch does not say whether a small figure is left. "None" says that.
    presence ??= this.asksPresence && !this.patches.value.includes(PAINTED) ? this.presence.value : NOT_KNOWN;
    this.state = { patches, presence: patches.includes(PAINTED) ? PRESENT : presence, accepted: "", ticked: true };
  }
}

const layers = [...form.querySelectorAll(".layers > li")].map((item) => new Layer(item));
const active = () => layers.find((layer) => layer.chosen.checked);
const strokes = [];
let leaving = false;

function remember(layer) {
  strokes.push([layer, layer.state]);
  return layer.state;
}

const cells = patchGrid(byId("patches"), (first, event) => {
  const layer = active();
  const before = remember(layer);
  const brush = form.elements.brush.value;
  const erases = event.button === 2 || (before.patches[first] === brush && !event.shiftKey);
  return (covered) => {
    layer.paint([...before.patches].map((old, index) => (covered.includes(index) ? (erases ? EMPTY : brush) : old)).join(""));
    draw();
  };
});

function draw() {
  const shown = active();
  cells.forEach((cell, index) => (cell.ariaPressed = PRESSED[shown.patches.value[index]]));
  byId("patches").classList.toggle("guess", Boolean(shown.accepted.value));
  for (const layer of layers) {
    const count = layer.patches.value.split(PAINTED).length - 1;
    layer.item.querySelector(".amount").textContent = count ? `${count} %` : "";
    layer.fields.hidden = layer !== shown;
    layer.tick.indeterminate = layer === shown && !layer.tick.checked;
  }
  const saved = layers.filter((layer) => layer === shown || layer.tick.checked);
  const saves = `Saves ${saved.map((layer) => layer.name).join(", ")}.`;
  if (byId("saves").textContent !== saves) byId("saves").textContent = saves;
  byId("undo").disabled = !strokes.length;
}

function show() {
  byId("subject").textContent = active().name;
  byId("quality").dispatchEvent(new Event("htmx:abort"));
  htmx.ajax("GET", active().item.dataset.quality, { source: "#quality", target: "#quality" })?.catch(() => {});
  draw();
}

function act(id, action) {
  byId(id).addEventListener("click", () => {
    action(active());
    draw();
    cells.find((cell) => !cell.tabIndex).focus({ preventScroll: true }); // So that Enter saves.
  });
}

function fill(layer, sign, presence) {
  remember(layer);
  layer.paint(sign.repeat(cells.length), presence);
}

act("all", (layer) => fill(layer, PAINTED, PRESENT));
act("none", (layer) => fill(layer, EMPTY, ABSENT));
act("undo", (shown) => {
  const [layer, state] = strokes.pop();
  layer.state = state;
  layer.chosen.checked = true;
  if (layer !== shown) show();
});

form.addEventListener("change", ({ target }) => {
  if (target.name === "layer") return show();
  if (target === active().presence) active().paint(active().patches.value);
  draw();
});

form.addEventListener("submit", (event) => {
  if (leaving) return event.preventDefault(); // A second save would conflict with the first.
  // Saving confirms the concept on view. Teaching and restoring confirm nothing.
  if (event.submitter === byId("save")) active().tick.checked = true;
  for (const layer of layers) layer.fields.disabled = !layer.tick.checked && layer !== active();
  leaving = !event.submitter?.matches(".restore"); // That would drop the work on other concepts.
});
form.addEventListener("click", ({ target }) => (leaving ||= target.matches(".discard")));
addEventListener("beforeunload", (event) => !leaving && layers.some((layer) => layer.edited) && event.preventDefault());
addEventListener("pageshow", (event) => event.persisted && location.reload()); // Its versions are stale.

byId("stage").style.setProperty("--ratio", byId("stage").dataset.ratio);
cells[0].focus({ preventScroll: true, focusVisible: false });
show();
