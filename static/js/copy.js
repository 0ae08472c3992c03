// Browsers lend their clipboard only to pages on loopback or behind TLS.
for (const button of document.querySelectorAll("[data-copy]")) {
  if (!navigator.clipboard) button.remove();
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
  });
}
