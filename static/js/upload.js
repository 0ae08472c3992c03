// One request per file: any number of files can go, and a refused one costs only itself.
const form = document.getElementById("upload");

async function refusalOf(file) {
  const limit = Number(form.dataset.limit);
  if (file.size > limit) return `${file.name} is larger than ${limit / 1e6} MB.`;
  const body = new FormData();
  body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  body.set("photos", file);
  const response = await fetch(form.action, { method: "POST", body }).catch(() => null);
  if (response?.status === 204) return null;
  if (response?.status === 507) return `${file.name} was not kept: the server’s disk is full.`;
  return response?.status === 400 ? response.text() : `${file.name} could not be sent.`;
}

async function send(files) {
  const status = form.querySelector("output");
  const refusals = [];
  for (const [index, file] of files.entries()) {
    status.value = `Sending ${index + 1} of ${files.length}…`;
    const refusal = await refusalOf(file);
    if (refusal) refusals.push(refusal);
  }
  form.reset();
  status.value = [`${files.length - refusals.length} of ${files.length} uploaded.`, ...refusals].join(" ");
  document.body.dispatchEvent(new Event("uploaded"));
}

form?.addEventListener("change", ({ target }) => send([...target.files]));
form?.addEventListener("dragover", (event) => event.preventDefault());
form?.addEventListener("drop", (event) => {
  event.preventDefault();
  send([...event.dataTransfer.files]);
});
