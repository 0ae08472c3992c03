// Listeners sit on the document, because htmx replaces the whole search with every change.
import "./crop.js";
import { complain } from "./failures.js";

function searchWith(files) {
  const form = document.getElementById("query-upload");
  if (!form || !files.length) return;
  const limit = Number(form.dataset.limit);
  if (files[0].size > limit) return complain(`The file is larger than ${limit / 1e6} MB.`);
  const one = new DataTransfer();
  one.items.add(files[0]);
  form.elements.picture.files = one.files;
  form.submit();
}

document.addEventListener("paste", ({ clipboardData }) => searchWith(clipboardData.files));
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") searchWith(event.dataTransfer.files);
  });
}

document.addEventListener("input", ({ target }) => {
  if (target.dataset.for) target.form.elements[target.dataset.for].value = target.value;
});

// In the capturing phase, to be done before htmx reads the form.
document.addEventListener(
  "change",
  ({ target }) => {
    if (target.name === "picture") searchWith(target.files);
    if (target.form?.id !== "search") return;
    if (target.closest(".thumb")) target.form.requestSubmit();
    if (["measure", "category"].includes(target.name)) {
      for (const weight of target.form.querySelectorAll('.weights [type="number"]')) weight.value = "";
    }
  },
  true,
);

document.addEventListener("htmx:configRequest", ({ detail: { formData } }) => {
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});
