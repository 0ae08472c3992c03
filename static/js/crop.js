// Dragging on the example fills in the search's `crop` field, in per cent of the picture.
const SMALLEST = 3;

document.addEventListener("pointerdown", (start) => {
  const cropper = start.target.closest(".cropper");
  if (!cropper || start.button) return;
  const outline = cropper.querySelector("path");
  const before = outline.getAttribute("d");
  const box = cropper.getBoundingClientRect();
  const percent = (at, from, size) => Math.round(Math.min(100, Math.max(0, (100 * (at - from)) / size)));
  const edges = (now) => {
    const xs = [start, now].map(({ clientX }) => percent(clientX, box.left, box.width));
    const ys = [start, now].map(({ clientY }) => percent(clientY, box.top, box.height));
    return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  };

  cropper.setPointerCapture(start.pointerId);
  cropper.onpointermove = (event) => {
    const [left, top, right, bottom] = edges(event);
    outline.setAttribute("d", `M0 0H100V100H0zM${left} ${top}H${right}V${bottom}H${left}z`);
  };
  cropper.onpointerup = cropper.onpointercancel = (event) => {
    cropper.onpointermove = cropper.onpointerup = cropper.onpointercancel = null;
    const [left, top, right, bottom] = edges(event);
    if (event.type === "pointercancel" || Math.min(right - left, bottom - top) < SMALLEST) {
      return outline.setAttribute("d", before);
    }
    const form = document.getElementById("search");
    form.elements.crop.value = [left, top, right, bottom].join();
    form.requestSubmit();
  };
});
